"""The boards that nibblemi runs on, and the ports where they are plugged in."""

from ..support.project import PROJECT
from .ports import Port, boards_on, find_port, list_ports
from .table import BOARDS, DEFAULT_BAUD, Board, find_board

__all__ = ["BOARDS", "DEFAULT_BAUD", "PROJECT", "Board", "Port", "boards_on", "find_board", "find_port", "list_ports"]
