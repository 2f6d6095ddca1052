#include "ops/kernel_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace pixlane {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

struct Row {
  int line = 0;
  std::string_view text;
  std::vector<std::string_view> cells;
};

std::string_view trim(std::string_view text, std::string_view letters) {
  const std::size_t first = text.find_first_not_of(letters);
  return first == npos ? "" : text.substr(first, text.find_last_not_of(letters) - first + 1);
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == npos;
}

/// Numbers need no more of UTF-16 than ASCII and the minus sign.
std::string narrow(std::string_view utf16) {
  const std::size_t low = utf16.starts_with("\xFF\xFE") ? 0 : 1;
  std::string text;
  for (std::size_t at = 2; at + 1 < utf16.size(); at += 2) {
    const unsigned code = static_cast<unsigned char>(utf16[at + low]) |
                          static_cast<unsigned char>(utf16[at + 1 - low]) << 8U;
    text += code < 0x80 ? static_cast<char>(code) : code == 0x2212 ? '-' : '?';
  }
  return text;
}

/// The text with one kind of line end, minus sign, space and comment mark.
std::string plain_text(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> spellings{{
      {"\xEF\xBB\xBF", ""},  // Byte order mark
      {"\xE2\x88\x92", "-"},
      {"\xE2\x80\x93", "-"},
      {"\xC2\xA0", " "},
      {"\r\n", "\n"},
      {"\r", "\n"},
      {"\x1A", ""},  // DOS's end of file
      {"//", "#"},
  }};
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string narrowed = is_utf16 ? narrow(bytes) : "";
  std::string text;
  for (std::string_view rest = is_utf16 ? narrowed : bytes; !rest.empty();) {
    const auto* const known = std::find_if(spellings.begin(), spellings.end(), [&](auto& pair) {
      return rest.starts_with(pair.first);
    });
    text += known != spellings.end() ? known->second : rest.substr(0, 1);
    rest.remove_prefix(known != spellings.end() ? known->first.size() : 1);
  }
  return text;
}

/// The lines that hold more than separators and a comment.
std::vector<Row> filled_lines(std::string_view text) {
  std::vector<Row> rows;
  for (int line = 1; !text.empty(); ++line) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    // A spreadsheet's #DIV/0! or #N/A is a bad weight, not a comment.
    const std::size_t hash = whole.find('#');
    const std::string_view after = hash == npos ? "" : whole.substr(hash + 1, 3);
    const bool is_cell_error = after == "DIV" || after == "N/A" || after == "REF" ||
                               after == "VAL" || after == "NUM" || after == "NAM";
    const std::string_view content = trim(whole.substr(0, is_cell_error ? npos : hash), " ");
    const bool is_rule = content.find("---") != npos && trim(content, "-|:+ \t").empty();
    if (is_rule || content.starts_with("```")) continue;
    if (!trim(content, " \t,;|\"[]").empty()) rows.push_back({line, content, {}});
  }
  return rows;
}

/// Whether white space separates numbers that have one decimal comma at most, as in 0,25 0,5 1.
bool has_spaced_decimals(std::string_view text) {
  bool has_comma = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ' ' || text[at] == '\t') has_comma = false;
    if (text[at] != ',') continue;
    const bool between_digits =
        at > 0 && is_digits(text.substr(at - 1, 1)) && is_digits(text.substr(at + 1, 1));
    if (std::exchange(has_comma, true) || !between_digits) return false;
  }
  return text.find_first_of(" \t") != npos;
}

/// The last row with a digit decides, since titles come first. A space stands for any run of white
/// space.
char find_separator(const std::vector<Row>& rows) {
  if (trim(rows.front().text, "\"") == "sep=;") return ';';  // Excel's hint
  const auto last = std::find_if(rows.rbegin(), rows.rend() - 1, [](const Row& row) {
    return row.text.find_first_of(digits) != npos;
  });
  std::string unquoted;
  bool in_quotes = false;
  for (const char letter : trim(last->text, " \t")) {
    if (letter == '"') in_quotes = !in_quotes;
    if (!in_quotes) unquoted += letter;
  }
  if (unquoted.find(';') != npos) return ';';
  if (unquoted.find('|') != npos) return '|';
  const bool comma_ends_cell = unquoted.find(",\t") != npos;
  if (unquoted.find('\t') != npos && unquoted.find(' ') == npos && !comma_ends_cell) return '\t';
  if (unquoted.find(',') != npos) {
    if (!has_spaced_decimals(unquoted)) return ',';
    return unquoted.find('\t') != npos ? '\t' : ' ';
  }
  // A last row of one value may be cut short, so 1,2 above it must not pass for a decimal.
  const auto has_comma = [](const Row& row) { return row.text.find(',') != npos; };
  const bool is_one_value = unquoted.find_first_of(" \t") == npos;
  return is_one_value && std::any_of(last, rows.rend(), has_comma) ? ',' : ' ';
}

std::vector<std::string_view> split_cells(std::string_view text, char separator) {
  std::vector<std::string_view> cells;
  bool in_quotes = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : separator;
    if (letter == '"') in_quotes = !in_quotes;
    const bool separates = letter == separator || (separator == ' ' && letter == '\t');
    if (!separates || (in_quotes && at < text.size())) continue;
    const std::string_view cell = trim(text.substr(start, at - start), " \t\"'[]");
    if (!cell.empty() || separator != ' ') cells.push_back(cell);
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// A number with a decimal point or comma, or a fraction of two.
std::optional<double> parse_weight(std::string_view cell) {
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  const std::size_t slash = text.find('/');
  const std::optional<double> value = parse_number(std::string_view(text).substr(0, slash));
  if (!value || slash == npos) return value;
  const std::optional<double> divisor = parse_number(std::string_view(text).substr(slash + 1));
  return divisor ? std::optional(*value / *divisor) : std::nullopt;
}

/// Whether `mark` might group thousands, as in 1,234.
bool looks_grouped(std::string_view cell, char mark) {
  cell = trim(cell, "+-");
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         is_digits(cell.substr(0, at)) && is_digits(cell.substr(at + 1));
}

/// What spreadsheets and programs write where a number is missing.
bool is_missing_value(std::string_view cell) {
  constexpr std::array<std::string_view, 8> marks{"n/a",  "N/A",  "NA", "null",
                                                  "NULL", "None", "?",  "-"};
  return cell.starts_with('#') || std::find(marks.begin(), marks.end(), cell) != marks.end();
}

/// Whether there are three letters in a row or a size such as 3x3, which no slip of a finger gives.
bool has_prose(std::string_view text) {
  int letters = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char lower = static_cast<char>(text[at] | 0x20);
    letters = lower >= 'a' && lower <= 'z' ? letters + 1 : 0;
    const bool is_size = lower == 'x' && at > 0 && is_digits(text.substr(at - 1, 1)) &&
                         is_digits(text.substr(at + 1, 1));
    if (letters == 3 || is_size) return true;
  }
  return false;
}

class Table {
 public:
  Table(std::string_view text, std::string_view name) : rows_(filled_lines(text)), name_(name) {
    if (rows_.empty()) fail(ErrorCode::io, "{} holds no numbers", name_);
    separator_ = find_separator(rows_);
    for (Row& row : rows_) row.cells = split_cells(row.text, separator_);
    drop_titles();
    drop_empty_columns();
  }

  Kernel to_kernel() const {
    const Row& first = rows_.front();
    Kernel kernel{static_cast<int>(first.cells.size()), static_cast<int>(rows_.size()), {}};
    for (const Row& row : rows_) {
      for (const std::string_view cell : row.cells) kernel.weights.push_back(weight(row, cell));
      if (row.cells.size() != first.cells.size()) {
        refuse(row, fmt::format("it has {} value(s), but line {} has {}", row.cells.size(),
                                first.line, first.cells.size()));
      }
    }
    check_brackets();
    check_decimal_marks();
    check_commas_separate();
    check_column_numbers();
    return kernel;
  }

 private:
  [[noreturn]] void refuse(const Row& row, const std::string& cause) const {
    fail(ErrorCode::io, "{}, line {}: {}", name_, row.line, cause);
  }

  /// A first row with a typing mistake must not pass for a title.
  bool is_title(const Row& row) const {
    const auto is_number = [](std::string_view cell) { return parse_weight(cell).has_value(); };
    const auto is_word = [](std::string_view cell) {
      return cell.find_first_not_of("0123456789+-.,;/eE \t") != npos;
    };
    const auto numbers = std::count_if(row.cells.begin(), row.cells.end(), is_number);
    const bool fits_table = row.cells.size() == rows_.back().cells.size();
    if (fits_table && std::any_of(row.cells.begin(), row.cells.end(), is_missing_value))
      return false;
    const auto others = std::ssize(row.cells) - numbers;
    const bool is_mostly_words =
        others > numbers || (!fits_table && others == numbers && others > 1);
    if (has_prose(row.text) && is_mostly_words) return true;
    if (!fits_table) {
      return row.cells.empty() ||
             (is_word(row.cells.front()) && row.text.find_first_of(digits) > 1 &&
              !is_number(row.cells.front())) ||
             (numbers == 0 && is_word(row.text));
    }
    const auto starts_as_number = [](std::string_view cell) {
      return cell.find_first_of("0123456789+-.") == 0 && cell.find(' ') == npos;
    };
    return numbers == 0 && is_word(row.text) &&
           std::none_of(row.cells.begin(), row.cells.end(), starts_as_number);
  }

  void drop_titles() {
    const auto is_not_title = [&](const Row& row) { return !is_title(row); };
    rows_.erase(rows_.begin(), std::find_if(rows_.begin(), rows_.end() - 1, is_not_title));
  }

  void drop_empty_columns() {
    std::ptrdiff_t empty = std::ssize(rows_.front().cells);
    for (const Row& row : rows_) {
      const auto filled = std::find_if(row.cells.begin(), row.cells.end(),
                                       [](std::string_view cell) { return !cell.empty(); });
      if (filled == row.cells.end()) refuse(row, "it holds no numbers");
      empty = std::min(empty, filled - row.cells.begin());
    }
    for (Row& row : rows_) row.cells.erase(row.cells.begin(), row.cells.begin() + empty);
  }

  double weight(const Row& row, std::string_view cell) const {
    if (cell.empty()) refuse(row, "a cell is empty; write 0 for no weight");
    const std::optional<double> value = parse_weight(cell);
    if (!value && cell.find(',') != npos && cell.find('.') != npos) {
      refuse(row, quote(cell) + " is not a number; leave out any thousands marks");
    }
    if (!value) {
      const bool has_separator = cell.find_first_of(" \t;") != npos;
      refuse(row, quote(cell) + " is not a number" +
                      (has_separator ? "; write one row a line, with one kind of separator" : ""));
    }
    if (!std::isfinite(*value)) refuse(row, quote(cell) + " is not a finite number");
    return *value;
  }

  /// [[1, 2], [3, 4]] and [1; 2] hold several rows in one line.
  void check_brackets() const {
    for (const Row& row : rows_) {
      const bool nested = row.text.find('[', row.text.find(']')) != npos;
      if (nested || (separator_ == ';' && row.text.find('[') != npos)) {
        refuse(row, "it seems to hold several rows; write one row a line");
      }
    }
  }

  void check_decimal_marks() const {
    // Where semicolons separate, the comma is the usual decimal mark; elsewhere the point is.
    const char unusual = separator_ == ';' ? '.' : ',';
    const char usual = separator_ == ';' ? ',' : '.';
    std::pair<const Row*, std::string_view> doubtful{};
    bool has_usual = false;
    bool surely_decimal = false;
    for (const Row& row : rows_) {
      for (const std::string_view cell : row.cells) {
        has_usual = has_usual || cell.find(usual) != npos;
        if (cell.find(unusual) == npos) continue;
        if (doubtful.first == nullptr) doubtful = {&row, cell};
        surely_decimal = surely_decimal || !looks_grouped(cell, unusual);
      }
    }
    if (doubtful.first == nullptr || (surely_decimal && !has_usual)) return;
    refuse(*doubtful.first,
           fmt::format("the '{}' in {} may mark decimals or thousands; write all decimals with "
                       "'{}', and no thousands marks",
                       unusual, quote(doubtful.second), usual));
  }

  /// 0,25 on each line is more likely a column of decimals than two columns, and so is any 0,05.
  void check_commas_separate() const {
    if (separator_ != ',') return;
    const auto like_decimal = [](const Row& row) {
      const std::string_view text = trim(row.text, "-");
      return text.starts_with("0,") && is_digits(text.substr(2));
    };
    const auto has_leading_zero = [](std::string_view cell) {
      return cell.size() > 1 && cell[0] == '0' && is_digits(cell);
    };
    const auto like_number = [](const Row& row) {
      return row.cells.size() == 2 && row.text.find_first_of(". \t") == npos &&
             is_digits(row.cells[1]);
    };
    const auto like_fraction = [&](const Row& row) {
      return like_decimal(row) && !row.text.ends_with('0');
    };
    const bool all_like_decimals =
        std::all_of(rows_.begin(), rows_.end(), like_decimal) ||
        (rows_.size() > 2 && std::all_of(rows_.begin(), rows_.end(), like_number) &&
         std::any_of(rows_.begin(), rows_.end(), like_fraction));
    for (const Row& row : rows_) {
      if (all_like_decimals ||
          std::any_of(row.cells.begin() + 1, row.cells.end(), has_leading_zero)) {
        refuse(row, fmt::format("a comma in {} may separate values or be part of a number; write "
                                "decimals with '.', or separate values with ';'",
                                quote(row.text)));
      }
    }
  }

  /// pandas writes 0,1,2 above a table unless it is told not to.
  void check_column_numbers() const {
    const Row& first = rows_.front();
    const bool odd_rows_follow = rows_.size() % 2 == 0;
    if (first.cells.size() < 3 || (rows_.size() != first.cells.size() + 1 && !odd_rows_follow)) {
      return;
    }
    for (std::size_t column = 0; column < first.cells.size(); ++column) {
      if (first.cells[column] != std::to_string(column)) return;
    }
    refuse(first, "it may be column numbers; delete it, or write 0.0 if these are weights");
  }

  std::vector<Row> rows_;
  std::string_view name_;
  char separator_ = ' ';
};

}  // namespace

Kernel parse_kernel_text(std::string_view bytes, std::string_view name) {
  const std::string text = plain_text(bytes);
  if (text.find('\0') != npos) {
    fail(ErrorCode::io, "{} is neither text nor NPY; save the kernel as .npy, .csv or .txt", name);
  }
  return Table(text, name).to_kernel();
}

}  // namespace pixlane
