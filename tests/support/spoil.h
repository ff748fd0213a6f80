// Damage for property tests.
#ifndef SOLVENT_TESTS_SUPPORT_SPOIL_H_
#define SOLVENT_TESTS_SUPPORT_SPOIL_H_

#include <string>

#include "common/keyed_random.h"
#include "google/protobuf/message.h"

namespace solvent {

// Clears, resizes or gives an awkward value to one field, at any depth.
void SpoilOneField(google::protobuf::Message& message, KeyedRandom& random);

// Changes, drops or repeats one byte, or cuts the bytes short.
std::string SpoilOneByte(std::string bytes, KeyedRandom& random);

}  // namespace solvent

#endif  // SOLVENT_TESTS_SUPPORT_SPOIL_H_
