// Features for a column of many labels, where one for each label would take rows times labels of
// memory. They are what the label has added to the costs so far, shrunk towards zero the less often
// it was seen (the ordered target statistics of Prokhorenkova et al. 2018).
#ifndef SOLVENT_TRAINER_SAMPLES_LABEL_EFFECTS_H_
#define SOLVENT_TRAINER_SAMPLES_LABEL_EFFECTS_H_

#include <span>
#include <string>
#include <vector>

#include "trainer/samples/raw_samples.h"

namespace solvent {

// Returns effects of zero for the labels that the training and validation samples have in a column.
v1::LabelEffects ZeroEffects(const RawSamples& raw, const Column& cells);

// What follows the column's name in the names of these features. None if there are no labels.
std::vector<std::string> EffectNames(const v1::LabelEffects& effects);

// A column with effects, in a data set whose other features have been written.
struct EffectColumn {
  const Column* cells;
  v1::FeatureColumn* fitted;
  // The place of its first effect among the features.
  size_t first_feature;
};

// Writes the columns' effects, as they are stored, into every sample's features.
void WriteLabelEffects(std::span<const EffectColumn> columns, RawSamples& raw);

// Learns the effects from the training and validation samples, and writes them. Each of those
// samples gets the effects that were known when it was decided. With its own costs among them, a
// model would trust the effects far more than it should.
void LearnLabelEffects(std::vector<EffectColumn> columns, RawSamples& raw);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_LABEL_EFFECTS_H_
