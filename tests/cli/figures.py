"""Reads what `plot` and `diagram` write: the words in a figure, and the layers in its script."""

import os
import re
import xml.etree.ElementTree as xml

import numpy as np


def words(path):
    """The pieces of text in an SVG file, which must be well formed."""
    texts = xml.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()).replace("\u200b", "").strip() for text in texts]


def layers(path, mark):
    """The data blocks of one sort, such as "line" or "bars", in the order of the script."""
    blocks = re.findall(rf"^\${mark}\d+ << END\n(.*?)^END$", path.read_text(), re.M | re.S)
    return [np.loadtxt(block.splitlines(), ndmin=2) for block in blocks]


def with_gnuplot(folder, body):
    """An environment in which gnuplot is this shell script, or is missing if there is none."""
    tools = folder / "tools"
    tools.mkdir()
    if body:
        (tools / "gnuplot").write_text(f"#!/bin/sh\n{body}\n")
        (tools / "gnuplot").chmod(0o755)
    return {**os.environ, "PATH": str(tools)}
