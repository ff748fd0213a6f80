#ifndef SOLVENT_TRAINER_MODELS_SPECTRUM_H_
#define SOLVENT_TRAINER_MODELS_SPECTRUM_H_

#include "trainer/models/message_passing.h"

namespace solvent {

struct Spectrum {
  // [nodes, pairs], in [0, 1].
  at::Tensor points;
  // [graphs, pairs]. Each row sums to 1, unless the graph's embeddings are all zero.
  at::Tensor weights;
};

// The leading eigenpairs of each graph's matrix X = E E', where the rows of E are the embeddings at
// unit length, by power iteration from the columns of `starts`, which are positive. The matrix
// extension is the weighted sum of the Lovász extension at the points.
//
// An eigenvector v becomes the point (max(v, 0) / max |v|)^2, with the sign that makes its sum
// positive. Unlike a sigmoid, that takes the matrix of a set to the set itself.
Spectrum LeadingEigenpairs(const at::Tensor& embeddings, const Grouping& graphs,
                           const at::Tensor& starts);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_MODELS_SPECTRUM_H_
