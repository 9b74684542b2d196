/* Prints random doubles in four forms and parses each again: SEED NUMBERS DIGITS EXPONENTS. */
#include <cmath>
#include <string>

#include "double-conversion.h"
#include "driver.h"

using namespace double_conversion;

int main(int argc, char **argv) {
    CHECK(argc == 5);
    random_state = atoi(argv[1]);
    const auto &printer = DoubleToStringConverter::EcmaScriptConverter();
    StringToDoubleConverter parser(StringToDoubleConverter::ALLOW_LEADING_SPACES, 0, NAN, "Infinity", "NaN");
    int digits = atoi(argv[3]), exponents = atoi(argv[4]);
    std::string all;
    for (int left = atoi(argv[2]); left > 0; left--) {
        double number = random_below(1 << 30) / 1000.0;
        number = std::ldexp(left % 5 ? number : -number, (int)random_below(2 * exponents + 1) - exponents);
        char buffer[256];
        StringBuilder builder(buffer, sizeof buffer);
        switch (left % 6) {
        case 0: printer.ToPrecision(number, digits, &builder); break;
        case 1: printer.ToExponential(number, digits, &builder); break;
        case 2: printer.ToFixed(number, digits, &builder); break;
        default: CHECK(printer.ToShortest(number, &builder));
        }
        int length = builder.position(), used;
        double parsed = parser.StringToDouble(builder.Finalize(), length, &used);
        CHECK(left % 6 < 3 || parsed == number);
        all += buffer;
    }
    print_digest("numbers", all.data(), all.size());
}
