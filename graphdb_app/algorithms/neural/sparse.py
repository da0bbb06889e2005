"""Sparse matrices that do not learn, such as features and ties, times dense ones that do."""

from copy import copy
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from graphdb_app.base.arrays import Ints


class Sparse:
    """A SciPy matrix on a device. It keeps its transpose, which torch would sort out anew for every gradient."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device) -> None:
        self.shape: tuple[int, int] = matrix.shape
        self.starts = torch.as_tensor(matrix.indptr, dtype=torch.int32, device=device)
        self.columns = torch.as_tensor(matrix.indices, dtype=torch.int32, device=device)
        self.values = torch.as_tensor(matrix.data, dtype=torch.float32, device=device)
        self._matrix = matrix
        self._by_column: list[Tensor] = []  # filled when first needed, and shared with copies

    def __len__(self) -> int:
        return self.shape[0]

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, dense)
        return product

    def __getitem__(self, rows: Ints) -> "Sparse":
        """Of the matrix as it was given, without dropout."""
        return Sparse(self._matrix[rows], self.values.device)

    def with_values(self, values: Tensor) -> "Sparse":
        other = copy(self)
        other.values = values
        return other

    def transposed_times(self, dense: Tensor) -> Tensor:
        if not self._by_column:
            self._by_column += self._turned()
        starts, rows, order = self._by_column
        return _times(starts, rows, self.values.index_select(0, order), dense)

    def _turned(self) -> tuple[Tensor, ...]:
        matrix = self._matrix
        numbers = np.arange(matrix.nnz, dtype=np.int32)
        turned = sparse.csr_array((numbers, matrix.indices, matrix.indptr), shape=matrix.shape).tocsc()
        parts = turned.indptr, turned.indices, turned.data
        return tuple(torch.as_tensor(part, dtype=torch.int32, device=self.values.device) for part in parts)


def _times(starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor) -> Tensor:
    return functional.embedding_bag(
        columns,
        dense.detach().contiguous(),
        starts,
        mode="sum",
        per_sample_weights=values,
        include_last_offset=True,
    )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Sparse, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return _times(matrix.starts, matrix.columns, matrix.values, dense)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.transposed_times(gradients[0])


Rows = Tensor | Sparse


class Projection(nn.Module):
    """A linear map of rows that may be sparse."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None

    def forward(self, x: Rows) -> Tensor:
        return x @ self.weight if self.bias is None else x @ self.weight + self.bias


def dropout(x: Rows, share: float, training: bool) -> Rows:
    """Sparse rows draw a random number per stored value, which is most of what they save."""
    if not (training and share):
        return x
    values = x.values if isinstance(x, Sparse) else x
    kept = values * torch.rand_like(values).ge_(share).div_(1 - share)
    return x.with_values(kept) if isinstance(x, Sparse) else kept
