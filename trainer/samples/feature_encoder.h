// Turns a table's columns into numeric features.
#ifndef SOLVENT_TRAINER_SAMPLES_FEATURE_ENCODER_H_
#define SOLVENT_TRAINER_SAMPLES_FEATURE_ENCODER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "trainer/samples/raw_samples.h"

namespace solvent {

// How the feature columns of one table become numbers.
struct FeatureEncoder {
  // It has the columns' kinds and labels, the fills for missing values, and the table's options.
  v1::TableSchema schema;
  // The table's layout, in which `features` are the schema's columns.
  Layout layout;
};

// Refuses features of more than `max_values` numbers, or for which the table's budget has no room.
absl::Status CheckFeatureCount(const RawSamples& raw, size_t features, std::int64_t max_values);

// Chooses each column's encoding from the samples in `train` alone. A column that turns out to be
// an id, or to hold nothing, is no feature. It refuses features of more than `max_values` numbers.
absl::StatusOr<FeatureEncoder> FitEncoder(const RawSamples& raw, std::span<const int> train,
                                          std::int64_t max_values);

// Returns the encoder of a stored model, for samples that were read with its schema.
FeatureEncoder StoredEncoder(const RawSamples& raw, const v1::TableSchema& stored);

// Returns the features of all the samples, laid out like Dataset::features.
absl::StatusOr<std::vector<double>> EncodeFeatures(const RawSamples& raw,
                                                   const FeatureEncoder& encoder,
                                                   std::int64_t max_values, Diagnostics& notes);

// Returns what Dataset::missing_cells holds. A label that training did not see is not missing.
std::vector<bool> FindMissingCells(const RawSamples& raw, const FeatureEncoder& encoder);

// The features that are columns of numbers as the table gives them.
std::vector<int> NumericFeatures(const v1::TableSchema& schema);

// The features that one column gives, and those of all the columns in turn.
std::vector<std::string> NamesOf(const v1::FeatureColumn& column);
std::vector<std::string> FeatureNames(const v1::TableSchema& schema);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_FEATURE_ENCODER_H_
