"""The weak curve from Python, through ctypes: python3 curve.py [SIGNAL]"""

import ctypes
import sys


class Signal(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_void_p), ("block", ctypes.c_int)]


class CurvePoint(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in ("delta", "rho", "rho_dt", "alpha", "error")]


library = ctypes.CDLL("libdtphase.so.0")
library.dtp_last_error.restype = ctypes.c_char_p
library.dtp_curve_at_delta.argtypes = [Signal, ctypes.c_double, ctypes.POINTER(CurvePoint)]


def check(status: int) -> None:
    if status != 0:
        raise ValueError(library.dtp_last_error().decode())


def curve_at_delta(delta: float, name: str = "signed") -> CurvePoint:
    signal, point = Signal(), CurvePoint()
    check(library.dtp_signal_parse(name.encode(), ctypes.byref(signal)))
    check(library.dtp_curve_at_delta(signal, delta, ctypes.byref(point)))
    return point


if __name__ == "__main__":
    print(f"{curve_at_delta(0.5, *sys.argv[1:]).rho:.15g}")
