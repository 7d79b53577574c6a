"""Written by nibblemi export: mrmr at 6 bits, on 96 rows."""

from array import array

# Columns, best first.
PICKS = [0, 1, 2, 3]
PICK_NAMES = ['vibration', 'current', 'temperature', 'humidity']


def gather(columns):
    """The picks' raw values out of a row of all columns, in column order, as a model in Python gets them."""
    return [columns[index] for index in [0, 1, 2, 3]]


# The columns that were ranked, in order, and the labels from 0.
NAMES = ('vibration', 'current', 'temperature', 'humidity')
CLASS_NAMES = ('idle', 'running')
LEVELS = bytes([4, 4, 4, 4])
# For a text column, by its position: the sample is the position of its category.
CATEGORIES = {}
# levels - 1 edges for each feature, as little-endian int16: MicroPython may round a decimal differently.
EDGES = array("h", b'-\x00Y\x00\x81\x00/\x00G\x00]\x00\xe1\x00\x00\x01\x0f\x01\xab\x01\xc3\x01\xd6\x01')

# log2(1 + i / 128), with 27 fraction bits.
LOG_TABLE = array("I", [0, 1506897, 3002157, 4485959, 5958478, 7419883, 8870341, 10310015, 11739064, 13157643, 14565906, 15964001, 17352073, 18730265, 20098718, 21457568, 22806948, 24146989, 25477821, 26799568, 28112355, 29416301, 30711525, 31998142, 33276268, 34546011, 35807483, 37060790, 38306037, 39543328, 40772762, 41994439, 43208457, 44414912, 45613895, 46805501, 47989818, 49166935, 50336940, 51499918, 52655953, 53805127, 54947521, 56083215, 57212287, 58334813, 59450870, 60560530, 61663868, 62760955, 63851860, 64936654, 66015405, 67088179, 68155043, 69216061, 70271296, 71320812, 72364671, 73402932, 74435656, 75462901, 76484725, 77501185, 78512338, 79518237, 80518939, 81514495, 82504959, 83490382, 84470816, 85446310, 86416915, 87382679, 88343650, 89299875, 90251402, 91198275, 92140541, 93078244, 94011428, 94940136, 95864411, 96784295, 97699830, 98611056, 99518014, 100420744, 101319285, 102213676, 103103955, 103990159, 104872326, 105750491, 106624693, 107494965, 108361343, 109223863, 110082557, 110937460, 111788605, 112636026, 113479754, 114319821, 115156260, 115989101, 116818375, 117644113, 118466345, 119285100, 120100407, 120912296, 121720795, 122525933, 123327736, 124126233, 124921451, 125713416, 126502156, 127287695, 128070061, 128849278, 129625372, 130398368, 131168291, 131935164, 132699012, 133459859, 134217728, 134972642])

# For nibblemi.Selector(**JOB).
JOB = {
    "levels": LEVELS,
    "edges": EDGES,
    "names": NAMES,
    "class_names": CLASS_NAMES,
    "classes": 2,
    "k": 4,
    "keep": (),
    "bits": 6,
    "relevance_bits": 16,
    "log_bits": 32,
    "overflow": 'rescale',
    "criterion": 'mrmr',
    "layout": 'sample',
    "seed": 0,
    "reservoir": 320,
}
