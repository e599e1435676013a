"""Saving a model as plain arrays and a JSON header, and loading it without running any code."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from incremental.core.estimator import IncrementalClassifier
from incremental.storage.archive import Place, checksum, opened, read_arrays, write_arrays
from incremental.storage.migrations import FORMAT_VERSION, upgraded
from incremental.storage.records import ESTIMATORS, as_objects, as_records, check_state
from incremental.storage.trees import Tree, decode, encode

FORMAT = "incremental-book model"

_NAMES = {estimator: name for name, estimator in ESTIMATORS.items()}


def save(model: IncrementalClassifier, path: Place) -> None:
    """Write a fitted model as one compressed `.npz` file, to a path or an open binary file.

    If that fails, an earlier file at the path is untouched. A saved SVM contains training rows.
    The other models contain summaries: see :ref:`what-a-model-holds`.
    """
    if type(model) not in _NAMES:
        raise TypeError(f"save takes one of {', '.join(ESTIMATORS)}, not {type(model).__name__}.")
    check_state(model._fitted(), _NAMES[type(model)])  # or a good file gives way to a useless one
    arrays: dict[str, NDArray] = {}
    header = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "estimator": _NAMES[type(model)],
        "parameters": {
            name: encode(value, f"parameters/{name}", arrays)
            for name, value in model.get_params(deep=False).items()
        },
        "state": encode(as_records(model._fitted()), "state", arrays),
    }
    arrays["header"] = np.array(json.dumps(header).encode())
    write_arrays(path, arrays | {"checksum": np.array(checksum(arrays).encode())})


def load(path: Place) -> Any:
    """Read a model that `save` wrote. It predicts and goes on learning as if it had never stopped.

    It takes a path or an open binary file. A damaged, foreign, oversized or newer file raises
    `ValueError`.
    """
    with opened(path) as file:
        try:
            return _rebuild(read_arrays(file))
        except Exception as error:  # damaged bytes can surface as nearly any exception
            cause = str(error) if isinstance(error, ValueError) else f"it is damaged ({error!r})"
            name = getattr(path, "name", "the file") if hasattr(path, "read") else path
            raise ValueError(f"Cannot load {name} as a saved model: {cause}.") from error


def _rebuild(arrays: dict[str, NDArray]) -> IncrementalClassifier:
    header = json.loads(arrays["header"].item()) if "header" in arrays else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("it was not written by incremental.save")
    if header["version"] > FORMAT_VERSION:
        raise ValueError(
            f"it has format version {header['version']}, newer than the {FORMAT_VERSION} that this "
            "release reads. Upgrade the package"
        )
    if arrays.pop("checksum").item() != checksum(arrays).encode():
        raise ValueError("it is damaged (its checksum does not match)")
    parameters = {name: decode(value, arrays) for name, value in header["parameters"].items()}
    tree = Tree(header["estimator"], parameters, decode(header["state"], arrays))
    tree = upgraded(tree, header["version"])
    model = ESTIMATORS[tree.estimator](**tree.parameters)
    model._state = as_objects(tree.state)
    check_state(model._state, tree.estimator)
    return model
