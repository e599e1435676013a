"""What most experiments do: hold out test rows, teach a model a stream, and weigh its file."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from sklearn.model_selection import train_test_split

from incremental.datasets import Batch
from incremental.storage.files import save


def hold_out(
    X: Any, y: Any, seed: int, test_size: float = 0.2, train_size: int | None = None
) -> tuple[Batch, Batch]:
    """Training rows and test rows, stratified. A size is a share, or else a count of rows."""
    X, X_test, y, y_test = train_test_split(
        X, y, test_size=test_size, train_size=train_size, stratify=y, random_state=seed
    )
    return Batch(X, y), Batch(X_test, y_test)


def taught(model: Any, stream: Iterable[tuple[Any, Any]]) -> Any:
    """The model, after one `partial_fit` for each batch."""
    for X, y in stream:
        model.partial_fit(X, y)
    return model


def file_bytes(model: Any) -> int:
    save(model, file := BytesIO())
    return len(file.getvalue())
