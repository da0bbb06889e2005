"""A service that misbehaves, in a module that a new process can import."""

import os


class Slow:
    def pid(self):
        return os.getpid()

    def spin(self):
        while True:
            pass

    def die(self):
        os._exit(1)

    def fail(self):
        raise KeyError("secret")
