#include "trainer/report/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"
#include "common/escape.h"
#include "common/milp.h"

namespace solvent {
namespace {

constexpr double kWidth = 860;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 40;
constexpr double kPlotHeight = 280;
constexpr double kLineHeight = 20;
constexpr double kLetterWidth = 7;
constexpr int kLongestLabel = 32;
// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr auto kColours = std::to_array<std::string_view>(
    {"#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#999999"});

// Maps values to [0, 1].
struct Axis {
  double Place(double value) const {
    value = std::clamp(value, low, high);
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value - low) / (high - low);
  }

  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<double> ticks;
  // How absl::FormatTime writes a tick. It is empty where the ticks are numbers.
  std::string_view date_format;
};

Axis LinearAxis(double low, double high, double least_step) {
  const double rough = std::max((high - low) / 6, least_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * power;
  for (const double multiple : {5, 2, 1}) {
    if (multiple * power >= rough) step = multiple * power;
  }
  const double first = std::floor(low / step);
  Axis axis{.low = step * first};
  const int steps = std::max(1, static_cast<int>(std::ceil((high - axis.low) / step)));
  for (int i = 0; i <= steps; ++i) axis.ticks.push_back((first + i) * step);
  axis.high = axis.ticks.back();
  return axis;
}

// The least and the greatest of one coordinate of all the points.
std::pair<double, double> RangeOf(const Chart& chart, double Chart::Point::* coordinate) {
  double least = kInfinity;
  double most = -kInfinity;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      least = std::min(least, point.*coordinate);
      most = std::max(most, point.*coordinate);
    }
  }
  return least <= most ? std::pair(least, most) : std::pair(0.0, 0.0);
}

// Gives the axis a tick at the start of every few of a calendar's units, if they are few enough.
template <typename Unit>
bool TickEvery(std::initializer_list<int> counts, std::string_view format, Axis& axis) {
  constexpr int kMostTicks = 8;
  const absl::TimeZone utc = absl::UTCTimeZone();
  const auto unit_at = [&](double seconds) {
    return Unit(absl::ToCivilSecond(absl::UnixEpoch() + absl::Seconds(seconds), utc));
  };
  const Unit first = unit_at(axis.low - 1) + 1;
  const Unit last = unit_at(axis.high);
  for (const int count : counts) {
    if (last - first >= std::int64_t{kMostTicks} * count) continue;
    for (Unit unit = first; unit <= last; ++unit) {
      if ((unit - Unit()) % count == 0)
        axis.ticks.push_back(static_cast<double>(absl::ToUnixSeconds(absl::FromCivil(unit, utc))));
    }
    axis.date_format = format;
    return true;
  }
  return false;
}

Axis DateAxis(const Chart& chart) {
  constexpr double kHour = 3600;
  const auto [first, last] = RangeOf(chart, &Chart::Point::x);
  // Dates with no time of day get no ticks between them.
  const bool whole_days = std::fmod(first, 24 * kHour) == 0 && std::fmod(last, 24 * kHour) == 0;
  const double margin = std::max((last - first) / 100, kHour);
  Axis axis{.low = first - margin, .high = last + margin};
  if (!whole_days && TickEvery<absl::CivilHour>({1, 3, 6, 12}, "%d %b %H:%M", axis)) return axis;
  if (TickEvery<absl::CivilDay>({1, 2, 7, 14}, "%Y-%m-%d", axis)) return axis;
  if (TickEvery<absl::CivilMonth>({1, 2, 3, 6}, "%b %Y", axis)) return axis;
  TickEvery<absl::CivilYear>({1, 2, 5, 10, 50, 2000}, "%Y", axis);
  return axis;
}

Axis RegretAxis(const Chart& chart) {
  if (chart.signed_values) {
    const auto [least, most] = RangeOf(chart, &Chart::Point::y);
    return LinearAxis(std::min(least, 0.0), std::max(most, 0.0), 1e-6);
  }
  // A regret below this is a zero with a rounding error.
  constexpr double kNoise = 1e-9;
  double least = kInfinity;
  double most = 0;
  bool has_zero = false;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      if (point.y > kNoise) least = std::min(least, point.y);
      has_zero |= point.y <= kNoise;
      most = std::max(most, point.y + point.error);
    }
  }
  if (most <= 20 * least) return LinearAxis(0, most, 1e-6);
  const auto top = static_cast<int>(std::ceil(std::log10(most)));
  const int bottom =
      std::max(top - 7, static_cast<int>(std::floor(std::log10(least))) - (has_zero ? 1 : 0));
  Axis axis{.low = std::pow(10, bottom), .high = std::pow(10, top), .logarithmic = true};
  for (int power = bottom; power <= top; ++power) axis.ticks.push_back(std::pow(10, power));
  return axis;
}

Axis HorizontalAxis(const Chart& chart) {
  if (chart.dated) return DateAxis(chart);
  if (!chart.categories.empty())
    return {.low = -0.5, .high = static_cast<double>(chart.categories.size()) - 0.5};
  double most = 0;
  bool whole = true;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Point& point : series.points) {
      most = std::max(most, point.x);
      whole = whole && point.x == std::floor(point.x);
    }
  }
  return LinearAxis(0, most, whole ? 1 : 1e-12);
}

// The end of a long name, which is where file names differ.
std::string Shortened(std::string_view label) {
  if (label.size() <= kLongestLabel) return std::string(label);
  label.remove_prefix(label.size() - kLongestLabel);
  while (!label.empty() && (label.front() & 0xc0) == 0x80) label.remove_prefix(1);
  return absl::StrCat("…", label);
}

std::string Svg(double height, std::string_view title, std::string_view body) {
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %g %g' role='img' "
      "font-family='sans-serif' font-size='13' fill='#222'>\n<title>%s</title>\n"
      "<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n",
      kWidth, height, HtmlText(title), body);
}

std::string SvgText(double x, double y, std::string_view anchor, std::string_view text,
                    int angle = 0) {
  return absl::StrFormat(
      "<text transform='translate(%.1f %.1f) rotate(%d)' text-anchor='%s'>%s</text>\n", x, y, angle,
      anchor, HtmlText(text));
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(chart), x_axis_(HorizontalAxis(chart)), y_axis_(RegretAxis(chart)) {}

  std::string Draw() && {
    DrawLegend();
    const double height = DrawAxes();
    // The first series is the model's, and goes on top.
    for (int i = static_cast<int>(chart_.series.size()) - 1; i >= 0; --i) DrawSeries(i);
    return Svg(height, chart_.y_title, body_);
  }

 private:
  double X(double value) const { return kLeft + (kRight - kLeft) * x_axis_.Place(value); }
  double Y(double value) const { return top_ + kPlotHeight * (1 - y_axis_.Place(value)); }

  void Text(double x, double y, std::string_view anchor, std::string_view text, int angle = 0) {
    body_ += SvgText(x, y, anchor, text, angle);
  }

  void Dot(double x, double y, int series) {
    absl::StrAppendFormat(&body_, "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'/>\n", x, y,
                          kColours[series % kColours.size()]);
  }

  void Stroke(std::string_view path, std::string_view colour, double width) {
    absl::StrAppendFormat(&body_, "<path d='%s' stroke='%s' stroke-width='%g' fill='none'/>\n",
                          path, colour, width);
  }

  void DrawLegend() {
    double x = kLeft;
    for (int i = 0; i < chart_.series.size(); ++i) {
      const std::string& name = chart_.series[i].name;
      const double width = 28 + kLetterWidth * static_cast<double>(name.size());
      if (x > kLeft && x + width > kRight) {
        x = kLeft;
        top_ += kLineHeight;
      }
      Dot(x + 4, top_ - 4, i);
      Text(x + 12, top_, "start", name);
      x += width;
    }
    top_ += kLineHeight;
  }

  // Returns the height of the whole drawing.
  double DrawAxes() {
    for (const double tick : y_axis_.ticks) {
      Stroke(absl::StrFormat("M%g %.1fH%g", kLeft, Y(tick), kRight),
             chart_.signed_values && tick == 0 ? "#222" : "#ddd", 1);
      // A logarithmic axis has no zero, so its lowest line holds all that is smaller.
      const bool is_floor = y_axis_.logarithmic && tick == y_axis_.low;
      const std::string label = chart_.percent ? absl::StrCat(100 * tick, "%") : absl::StrCat(tick);
      Text(kLeft - 6, Y(tick) + 4, "end", absl::StrCat(is_floor ? "≤" : "", label));
    }
    Text(16, top_ + kPlotHeight / 2, "middle", chart_.y_title, -90);
    const double below = top_ + kPlotHeight + kLineHeight;
    for (const double tick : x_axis_.ticks) {
      Stroke(absl::StrFormat("M%.1f %.1fv5", X(tick), top_ + kPlotHeight), "#999", 1);
      Text(X(tick), below, "middle",
           chart_.dated
               ? absl::FormatTime(x_axis_.date_format, absl::UnixEpoch() + absl::Seconds(tick),
                                  absl::UTCTimeZone())
               : absl::StrCat(tick));
    }
    for (const double divider : chart_.dividers) {
      absl::StrAppendFormat(&body_,
                            "<path d='M%.1f %.1fv%g' stroke='#999' stroke-dasharray='4'/>\n",
                            X(divider), top_, kPlotHeight);
    }
    double slant = 0;
    for (int i = 0; i < chart_.categories.size(); ++i) {
      const std::string label = Shortened(chart_.categories[i]);
      Text(X(i), below - 4, "end", label, -55);
      slant = std::max(slant, 0.82 * kLetterWidth * static_cast<double>(label.size()));
    }
    Text((kLeft + kRight) / 2, below + slant + kLineHeight, "middle", chart_.x_title);
    return below + slant + kLineHeight + 10;
  }

  void DrawSeries(int index) {
    const Chart::Series& series = chart_.series[index];
    const std::string_view colour = kColours[index % kColours.size()];
    const double shift =
        chart_.categories.empty()
            ? 0
            : 0.6 * ((index + 0.5) / static_cast<double>(chart_.series.size()) - 0.5);
    const bool joined = series.joined && series.points.size() > 1;
    std::string line;
    for (const auto& [place, y, error] : series.points) {
      const double x = X(place + shift);
      absl::StrAppendFormat(&line, "%s%.1f %.1f", line.empty() ? "M" : "L", x, Y(y));
      if (error > 0)
        Stroke(absl::StrFormat("M%.1f %.1fV%.1f", x, Y(y - error), Y(y + error)), colour, 1);
      if (!joined) Dot(x, Y(y), index);
    }
    if (joined) Stroke(line, colour, 2);
  }

  const Chart& chart_;
  const Axis x_axis_;
  const Axis y_axis_;
  double top_ = kLineHeight;
  std::string body_;
};

}  // namespace

std::string DrawChart(const Chart& chart) { return Drawing(chart).Draw(); }

std::string DrawBars(std::string_view title, std::span<const Bar> bars) {
  constexpr double kRowHeight = 24;
  double least = 0;
  double most = 0;
  size_t longest_name = 0;
  for (const Bar& bar : bars) {
    least = std::min(least, bar.length);
    most = std::max(most, bar.length);
    longest_name = std::max(longest_name, Shortened(bar.name).size());
  }
  const double names_end = 10 + kLetterWidth * static_cast<double>(longest_name);
  const double room = kRight - 60 - names_end;
  const double scale = most > least ? room / (most - least) : 0;
  const double zero = names_end + 10 - scale * least;
  std::string body;
  double top = 0;
  for (const Bar& bar : bars) {
    body += SvgText(names_end, top + 16, "end", Shortened(bar.name));
    absl::StrAppendFormat(&body, "<rect x='%.1f' y='%.1f' width='%.1f' height='16' fill='%s'/>\n",
                          zero + scale * std::min(bar.length, 0.0), top + 4,
                          std::max(scale * std::abs(bar.length), 1.0),
                          bar.length > 0 ? kColours.front() : kColours.back());
    body += SvgText(zero + scale * std::max(bar.length, 0.0) + 6, top + 16, "start", bar.text);
    top += kRowHeight;
  }
  return Svg(top, title, body);
}

}  // namespace solvent
