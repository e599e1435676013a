"""A sketch's shrunken covariances, class by class."""

import numpy as np

from incremental.inputs.table import Table
from incremental.sketch.covariances import class_units, component_covariances, shared_covariance
from incremental.sketch.gathering import Gathered


def covariances_by_class(sketch, n_slots=0):
    parts = Gathered.of(sketch.classes, Table.of_numbers(np.zeros((0, sketch.n_numbers))))
    units = class_units(sketch)
    flats = component_covariances(parts, units, shared_covariance(sketch, units), n_slots)
    return np.split(flats, parts.starts[1:-1])
