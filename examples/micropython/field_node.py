# A node that learns in the field. It finds its own edges, learns from the few samples that get a label, and classifies
# the rest. It saves to two files in turn, so a power cut can spoil only the newer. job.py needs no recording:
#
#   nibblemi export --live --names vibration,current,temperature,humidity --classes ok,fault -k 2 --samples int16 \
#       --ram 2K -o job.py
import random
from array import array

import job

from nibblemi import Prediction, Selector

SLOTS = ("slot0.nmi", "slot1.nmi")
# Long enough to see the site's whole range, such as a day and a night.
CALIBRATION_SAMPLES = 2000
# Flash wears out, so save no more often than you can afford to lose.
SAMPLES_BETWEEN_SAVES = 500
LABELS_BETWEEN_SAVES = 20


class Node:
    def __init__(self) -> None:
        """Resumes from the newer of the files that are whole. With neither, the job is new."""
        self.selector = Selector(**job.JOB)
        self.last_save = 0
        for slot in SLOTS:
            try:
                with open(slot, "rb") as file:
                    if self.selector.saved_number(file) > self.last_save:
                        self.last_save = self.selector.load(file)
            except (OSError, ValueError) as error:
                print("not resumed from", slot + ":", error)
        self.rank()

    def save(self) -> None:
        number = self.last_save + 1
        try:
            with open(SLOTS[number % 2], "wb") as file:
                self.selector.save(number, file)
        except OSError as error:
            print("not saved:", error)
        else:
            self.last_save = number

    def rank(self) -> None:
        """Only the picks' sensors are needed for a sample that has no label."""
        if self.selector.rows:
            print(self.selector.rows, "labels, picks:", *(pick.name for pick in self.selector.rank()))

    def take(self, samples: array, label: "int | None") -> "Prediction | None":
        if self.selector.calibrating:
            self.calibrate(samples)
        elif label is not None:
            self.learn(samples, label)
        elif self.selector.rows >= LABELS_BETWEEN_SAVES:
            return self.selector.predict(samples)
        return None

    def calibrate(self, samples: array) -> None:
        self.selector.calibrate(samples)
        seen = self.selector.calibration_seen
        if seen >= CALIBRATION_SAMPLES:
            self.selector.end_calibration()
        if seen >= CALIBRATION_SAMPLES or seen % SAMPLES_BETWEEN_SAVES == 0:
            self.save()

    def learn(self, samples: array, label: int) -> None:
        self.selector.push_samples(samples, label)
        if self.selector.rows % LABELS_BETWEEN_SAVES == 0:
            self.save()
            self.rank()


def read_sensors(samples: array) -> "tuple[int, int | None]":
    """A made-up pump: read your own sensors here. Gives the true class, and a label for one sample in 50."""
    fault = int(random.randrange(10) == 0)
    samples[0] = random.randrange(100) + 150 * fault
    samples[1] = random.randrange(100) - 150 * fault
    samples[2] = random.randrange(200, 300)
    samples[3] = random.randrange(400, 500)
    return fault, fault if random.randrange(50) == 0 else None


def run(count: int) -> None:
    """One power-up."""
    node, samples = Node(), array("h", [0] * len(job.NAMES))
    predictions = right = 0
    for _ in range(count):
        truth, label = read_sensors(samples)
        prediction = node.take(samples, label)
        if prediction:
            predictions += 1
            right += prediction.label == truth
    print(right, "of", predictions, "predictions were right")


if __name__ == "__main__":
    run(20000)
