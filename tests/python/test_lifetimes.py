"""A device's on_print lives as long as anything can print, and no longer."""

import gc
import weakref

import numpy as np
import quire
from kernels import kernel

HELLO = kernel('z[i] = 1; print("hello");', "w z: array<u32>", size="1")


class Application:
    def __init__(self, lines):
        self.lines = lines
        self.gpu = quire.Device(on_print=self.hear)

    def hear(self, line):
        self.lines.append(line)


def sequence_on(gpu):
    steps = quire.Sequence()
    steps.add(gpu.compile(HELLO), [gpu.array(1, np.uint32)])
    return steps


def test_on_print_goes_with_the_last_thing_that_can_print():
    for make, use in [
        (lambda gpu: gpu.compile(HELLO), lambda code: code.run([np.zeros(1, np.uint32)])),
        (lambda gpu: gpu.compile(HELLO).run_async([np.zeros(1, np.uint32)]), quire.Future.result),
        (sequence_on, quire.Sequence.run),
        (lambda gpu: gpu.array(4)[1:].view(np.int32).reshape(3, 1), None),
        (lambda gpu: gpu.mirror(4).array, None),
        (lambda gpu: quire.inclusive_scan(gpu.upload(np.ones(2, np.uint32))), None),
    ]:
        lines = []
        application = Application(lines)
        held, alive = make(application.gpu), weakref.ref(application)
        del application
        gc.collect()
        assert alive()
        if use:
            use(held)
            assert [line.split()[-1] for line in lines] == ["hello"]
        del held
        gc.collect()
        assert not alive()
