"""Each module here is the command of its name: `command`, which keeps its heavy imports inside the function."""
