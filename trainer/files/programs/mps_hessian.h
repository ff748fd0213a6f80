#ifndef SOLVENT_TRAINER_FILES_PROGRAMS_MPS_HESSIAN_H_
#define SOLVENT_TRAINER_FILES_PROGRAMS_MPS_HESSIAN_H_

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "trainer/files/programs/parsed_program.h"

namespace solvent {

// The symmetric matrix Q of an MPS file, whose objective has the term z' Q z / 2.
class MpsHessian {
 public:
  // QMATRIX lists the whole matrix. QUADOBJ and QSECTION list one triangle, or both with some
  // tools.
  void Add(int row, int column, double value, int line, bool lists_both_triangles);
  size_t size() const { return entries_.size(); }

  // Adds the terms to the program, whose variables name them in a refusal.
  absl::Status MoveTo(ParsedProgram& program) &&;

 private:
  struct Entry {
    // The lower variable comes first.
    std::pair<int, int> place;
    bool is_mirrored;
    bool needs_mirror;
    double value;
    int line;
  };

  std::vector<Entry> entries_;
};

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_PROGRAMS_MPS_HESSIAN_H_
