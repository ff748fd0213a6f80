#ifndef SOLVENT_TRAINER_REPORT_CHART_H_
#define SOLVENT_TRAINER_REPORT_CHART_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace solvent {

// A chart of regrets against numbers, dates or names.
struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    // Half the length of an error bar.
    double error = 0;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
    // Whether it is drawn as a line, and not as dots.
    bool joined = false;
  };

  std::string x_title;
  std::string y_title;
  // With these, x is an index into them, and the series stand side by side.
  std::vector<std::string> categories;
  std::vector<Series> series;
  // Whether y is a fraction, to be shown in percent.
  bool percent = true;
  // Whether x is a date, in seconds since 1970.
  bool dated = false;
  // Whether y may be negative. Its scale is then linear, with a line at zero.
  bool signed_values = false;
  // The values of x at which a dashed line divides the chart.
  std::vector<double> dividers;
};

// Returns an SVG element, on a logarithmic scale where the values span more than a factor of 20.
std::string DrawChart(const Chart& chart);

struct Bar {
  std::string name;
  double length = 0;
  // The length as it is printed.
  std::string text;
};

// Returns an SVG element with a row for each bar. A bar of negative length points left.
std::string DrawBars(std::string_view title, std::span<const Bar> bars);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_CHART_H_
