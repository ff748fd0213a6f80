#include "tests/support/spoil.h"

#include <array>
#include <climits>
#include <cmath>
#include <utility>
#include <vector>

namespace solvent {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Place = std::pair<Message*, const FieldDescriptor*>;

std::vector<Place> AllFields(Message& root) {
  std::vector<Place> places;
  for (std::vector<Message*> pending = {&root}; !pending.empty();) {
    Message* message = pending.back();
    pending.pop_back();
    const auto* reflection = message->GetReflection();
    for (int i = 0; i < message->GetDescriptor()->field_count(); ++i) {
      const FieldDescriptor* field =
          places.emplace_back(message, message->GetDescriptor()->field(i)).second;
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated() && reflection->HasField(*message, field)) {
        pending.push_back(reflection->MutableMessage(message, field));
      } else if (field->is_repeated() && reflection->FieldSize(*message, field) > 0) {
        pending.push_back(reflection->MutableRepeatedMessage(message, field, 0));
      }
    }
  }
  return places;
}

template <typename T, size_t N>
T Pick(const std::array<T, N>& choices, KeyedRandom& random) {
  return choices[random.Index(N)];
}

}  // namespace

void SpoilOneField(Message& message, KeyedRandom& random) {
  const std::vector<Place> places = AllFields(message);
  const auto [owner, field] = places[random.Index(static_cast<int>(places.size()))];
  const auto* r = owner->GetReflection();
  if (random.Index(6) == 0) return r->ClearField(owner, field);
  const int size = field->is_repeated() ? r->FieldSize(*owner, field) : 0;
  // Setting the element past the end adds one.
  const int index = random.Index(size + 1);
  const int whole = Pick(std::array{INT_MIN, -1, 0, 1, 2, 7, INT_MAX}, random);
  const double real = Pick(std::to_array<double>({std::nan(""), HUGE_VAL, -HUGE_VAL, 1e300, -1e19,
                                                  1e14, 1e-300, 0, -1, 0.5}),
                           random);
#define SOLVENT_SPOIL(Type, value)                                     \
  if (!field->is_repeated()) return r->Set##Type(owner, field, value); \
  if (index == size) return r->Add##Type(owner, field, value);         \
  return r->SetRepeated##Type(owner, field, index, value)
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      SOLVENT_SPOIL(Int32, whole);
    case FieldDescriptor::CPPTYPE_INT64:
      SOLVENT_SPOIL(Int64, whole);
    case FieldDescriptor::CPPTYPE_UINT32:
      SOLVENT_SPOIL(UInt32, whole);
    case FieldDescriptor::CPPTYPE_UINT64:
      SOLVENT_SPOIL(UInt64, whole);
    case FieldDescriptor::CPPTYPE_ENUM:
      SOLVENT_SPOIL(EnumValue, whole);
    case FieldDescriptor::CPPTYPE_BOOL:
      SOLVENT_SPOIL(Bool, whole > 0);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      SOLVENT_SPOIL(Double, real);
    case FieldDescriptor::CPPTYPE_FLOAT:
      SOLVENT_SPOIL(Float, static_cast<float>(real));
    case FieldDescriptor::CPPTYPE_STRING:
      SOLVENT_SPOIL(String, std::string(random.Index(300), '.'));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      (field->is_repeated() ? r->AddMessage(owner, field) : r->MutableMessage(owner, field))
          ->Clear();
  }
#undef SOLVENT_SPOIL
}

std::string SpoilOneByte(std::string bytes, KeyedRandom& random) {
  const int at = random.Index(static_cast<int>(bytes.size()));
  switch (random.Index(5)) {
    case 0:
      return bytes.erase(at, 1);
    case 1:
      return bytes.insert(at, 1, bytes[at]);
    case 2:
      return bytes.erase(at);
    default:
      return bytes.replace(at, 1, 1, static_cast<char>(bytes[at] ^ (1 << random.Index(8))));
  }
}

}  // namespace solvent
