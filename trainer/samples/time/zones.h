// Time zones, from ICU's data, which is linked in and so the same on every machine.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_ZONES_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_ZONES_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "trainer/files/tables/dates.h"

namespace solvent {

class Zone {
 public:
  // No zone, which leaves every time as it is written.
  Zone() = default;
  // Takes a name such as Europe/Berlin or +01:00. The empty name gives no zone.
  static absl::StatusOr<Zone> Named(std::string_view name);

  // Returns the local clock at an instant. Both count seconds since 1970.
  double ClockAt(double instant) const;
  // Returns the same instant by this zone's clock. A date with no offset is taken to be by that
  // clock already, and in an hour that comes twice it is the first.
  Date Localize(Date date) const;
  // Whether the clocks show this time twice, because they are put back.
  bool Repeats(double clock) const;

 private:
  // Gives the seconds ahead of UTC at an instant.
  std::function<int(double)> offset_at_;
};

// Returns the name of a zone that has each offset that the dates state. Within one season several
// do, and it is then the most populous of Europe's, North America's and Oceania's, or else the
// offset itself. It returns the empty name if they state none, or are from several zones.
std::string ZoneOfOffsets(std::span<const std::optional<Date>> dates);

// Whether the clocks of one of those common zones show this time twice.
bool MayRepeat(double clock);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_ZONES_H_
