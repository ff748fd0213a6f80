#ifndef SOLVENT_COMMON_JOB_FILES_H_
#define SOLVENT_COMMON_JOB_FILES_H_

#include <vector>

#include "solvent/v1/job_spec.pb.h"

namespace solvent {

// The files of a job on values or sets. Null if it takes none, or predicts costs.
inline google::protobuf::RepeatedPtrField<v1::FileSource>* GraphFilesOf(v1::JobSpec& spec) {
  if (spec.has_set_prediction())
    return spec.mutable_set_prediction()->mutable_graphs()->mutable_files();
  if (spec.value_prediction().has_graphs())
    return spec.mutable_value_prediction()->mutable_graphs()->mutable_files();
  if (spec.value_prediction().has_models())
    return spec.mutable_value_prediction()->mutable_models()->mutable_files();
  return nullptr;
}

// Every file that a spec names. The parts of a table come before the table.
inline std::vector<v1::FileSource*> FilesOf(v1::JobSpec& spec) {
  std::vector<v1::FileSource*> files;
  if (auto* graphs = GraphFilesOf(spec)) {
    for (v1::FileSource& file : *graphs) files.push_back(&file);
  }
  if (spec.cost_prediction().has_models()) {
    for (v1::FileSource& file :
         *spec.mutable_cost_prediction()->mutable_models()->mutable_files()) {
      files.push_back(&file);
    }
    if (spec.cost_prediction().models().has_cost_map())
      files.push_back(spec.mutable_cost_prediction()->mutable_models()->mutable_cost_map());
  }
  if (spec.cost_prediction().has_table())
    files.push_back(spec.mutable_cost_prediction()->mutable_table());
  if (spec.cost_prediction().has_initial_model())
    files.push_back(spec.mutable_cost_prediction()->mutable_initial_model());
  std::vector<v1::FileSource*> all;
  for (v1::FileSource* file : files) {
    for (v1::FileSource& part : *file->mutable_parts()) all.push_back(&part);
    all.push_back(file);
  }
  return all;
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_JOB_FILES_H_
