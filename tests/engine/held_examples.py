"""Examples of any spec, made from plain padded arrays."""

import numpy as np
from scipy.sparse import csr_array

from nnsim.tensors import as_rows, copy_rows, copy_sequences, copy_sparse


class Held:
    def __init__(self, specs, inputs, targets, lengths=None, weights=None):
        self.specs, self.inputs, self.targets = specs, inputs, targets
        self.lengths, self.weights = lengths, weights

    def __len__(self):
        return len(self.targets)

    def fill(self, batch):
        def copy(values, out):
            return copy_rows.bind(as_rows(values.astype(out.dtype)), batch.rows, as_rows(out))

        pairs = (self.targets, batch.target), (self.weights, batch.weights)
        calls = [copy(*pair) for pair in pairs if pair[0] is not None and pair[1] is not None]
        for name, out in batch.inputs.items():
            spec, values = self.specs.inputs[name], self.inputs[name].astype(out.dtype)
            if spec.kind == "sparse":
                rows = csr_array(values)
                calls.append(copy_sparse(rows.indptr, rows.indices, rows.data, batch, name))
            elif spec.ragged:
                real = np.arange(values.shape[1]) < self.lengths[:, None]
                calls.append(
                    copy_sequences(values[real], np.r_[0, self.lengths.cumsum()], batch, name)
                )
            else:
                calls.append(copy(values, out))
        return calls
