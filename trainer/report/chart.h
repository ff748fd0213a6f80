#ifndef SOLVENT_TRAINER_REPORT_CHART_H_
#define SOLVENT_TRAINER_REPORT_CHART_H_

#include <string>
#include <vector>

namespace solvent {

// A chart of regrets against numbers or names.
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
};

// Returns an SVG element, on a logarithmic scale where the values span more than a factor of 20.
std::string DrawChart(const Chart& chart);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_CHART_H_
