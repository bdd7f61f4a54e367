// PRINT and WRITE in device code. A statement fills a record, laid out as gfortran would, and
// hands it to one printf, so that the lines of different threads do not mix. The functions are
// templates so that only the files that print pay for compiling them.
#ifndef CUFC_PRINT_CUH
#define CUFC_PRINT_CUH

#include "cufc/language/complex.cuh"

#if CUFC_ON_GPU
#define CUFC_OUT_OF_LINE __device__ __noinline__
#else
#define CUFC_OUT_OF_LINE
#endif

namespace cufc
{

// One edit descriptor. The translator expands the format into a table of these, ended by one with
// a zero `code`, whose `width` is the entry that the format reverts to.
struct edit {
    // The descriptor's letter; 'S' for ES, 'N' for EN, '"' for the character in `width`, and '+'
    // to turn plus signs on or off.
    int code;
    int width, digits, exponent_digits; // -1 where absent
};

// The exact decimal expansion of a finite number: 0.DIGITS times ten to the `point`.
template <int Limbs = 90> struct decimal {
    unsigned limbs[Limbs]; // of nine digits, least significant first
    int count, length, point;

    CUFC_INLINE void multiply(unsigned factor, unsigned long long carry)
    {
        for (int k = 0; k < count || carry; k++, carry /= 1000000000) {
            carry += k < count ? 1ull * limbs[k] * factor : 0;
            limbs[k] = unsigned(carry % 1000000000);
            count += k == count;
        }
    }

    CUFC_INLINE void measure()
    {
        length = count ? 9 * (count - 1) : 0;
        for (unsigned top = count ? limbs[count - 1] : 0; top; top /= 10)
            length++;
    }

    CUFC_OUT_OF_LINE explicit decimal(double x) : count(0)
    {
        int power = 0;
        multiply(1, (unsigned long long)scale(split_exponent(abs(x), &power), 53));
        power -= 53;
        for (int k = 0; k < power || k < -power; k++)
            multiply(power < 0 ? 5 : 2, 0);
        measure();
        point = count ? length + (power < 0 ? power : 0) : 0;
    }

    CUFC_OUT_OF_LINE int digit(int position) const
    {
        int place = length - 1 - position;
        if (position < 0 || place < 0)
            return 0;
        unsigned limb = limbs[place / 9];
        for (int k = 0; k < place % 9; k++)
            limb /= 10;
        return int(limb % 10);
    }

    // Makes the first `kept` digits those of the nearest value, the even one in a tie.
    CUFC_OUT_OF_LINE void round(int kept)
    {
        bool above_half = digit(kept) > 5 || (digit(kept) == 5 && digit(kept - 1) % 2);
        for (int k = kept + 1; k < length && digit(kept) == 5; k++)
            above_half |= digit(k) != 0;
        if (!above_half)
            return;
        int place = length - kept, before = length;
        unsigned carry = 1;
        for (int k = 0; k < place % 9; k++)
            carry *= 10;
        for (int k = place / 9; carry; k++) {
            carry += k < count ? limbs[k] : 0;
            limbs[k] = carry % 1000000000;
            carry /= 1000000000;
            count += k == count;
        }
        measure();
        point += length - before;
    }
};

template <int Capacity = 256> struct basic_record {
    const edit *format; // null for list-directed output
    int next, used, flushed, column, scale_factor;
    bool plus, after_text;
    char text[Capacity];

    CUFC_OUT_OF_LINE void flush()
    {
        text[used] = 0;
        printf("%s", text);
        flushed += used;
        used = 0;
    }

    // Tabs move `column`; blanks appear only when something is written beyond them.
    CUFC_OUT_OF_LINE void put(int character, int count = 1)
    {
        for (; count > 0; count--, column++) {
            while (column >= flushed + used) {
                if (used == Capacity - 1)
                    flush();
                text[used++] = ' ';
            }
            if (column >= flushed)
                text[column - flushed] = char(character);
        }
    }

    CUFC_INLINE void end_line()
    {
        column = flushed + used;
        put('\n');
        flush();
        column = flushed = 0;
    }

    // Pads a field of `width` for `length` characters; fills it with stars if they do not fit.
    CUFC_INLINE bool make_room(int width, int length)
    {
        bool fits = width <= 0 || length <= width;
        put(fits ? ' ' : '*', fits ? width - length : width);
        return fits;
    }

    // Obeys the format up to the descriptor of the next item, or to its end if there is none.
    CUFC_OUT_OF_LINE edit advance(bool has_item)
    {
        for (;; next++) {
            edit step = format[next];
            switch (step.code) {
            case '"':
                put(step.width);
                break;
            case 'X':
                column = column + step.width < 0 ? 0 : column + step.width;
                break;
            case 'T':
                column = step.width - 1;
                break;
            case '/':
                end_line();
                break;
            case 'P':
                scale_factor = step.width;
                break;
            case '+':
                plus = step.width;
                break;
            case ':':
                if (!has_item)
                    return step;
                break;
            case 0:
                if (!has_item)
                    return step;
                if (step.digits) // zero after an unlimited repeat, which stays on its line
                    end_line();
                next = step.width - 1;
                break;
            default:
                next++;
                return step;
            }
        }
    }

    CUFC_INLINE edit begin_item(edit listed, bool is_text = false)
    {
        if (format)
            return advance(true);
        put(' ', !(is_text && after_text));
        after_text = is_text;
        return listed;
    }

    CUFC_OUT_OF_LINE void put_digits(unsigned long long value, int base, int sign, int width,
                                     int least)
    {
        char digits[64];
        int count = 0;
        for (; value; value /= base)
            digits[count++] = "0123456789ABCDEF"[value % base];
        if (!make_room(width, (sign != 0) + (count > least ? count : least)))
            return;
        put(sign, sign != 0);
        put('0', least - count);
        while (count > 0)
            put(digits[--count]);
    }

    CUFC_OUT_OF_LINE void put_integer(long long value, int bytes)
    {
        edit field = begin_item({'I', bytes == 8 ? 20 : bytes == 4 ? 11 : 2 + 2 * bytes, -1, -1});
        int least = field.digits < 0 || field.code == 'G' ? 1 : field.digits;
        int base = field.code == 'B' ? 2 : field.code == 'O' ? 8 : field.code == 'Z' ? 16 : 10;
        unsigned long long bits = value;
        if (base != 10)
            put_digits(bits & ~0ull >> (64 - 8 * bytes), base, 0, field.width, least);
        else
            put_digits(value < 0 ? 0 - bits : bits, 10, sign_of(value < 0), field.width, least);
    }

    CUFC_INLINE int sign_of(bool negative) const { return negative ? '-' : plus ? '+' : 0; }

    // Writes `before` digits, a point and `after` digits, starting at digit `first` of the number,
    // in a field that keeps `reserved` more characters for an exponent.
    CUFC_OUT_OF_LINE bool put_mantissa(const decimal<> &number, int sign, int first, int before,
                                       int after, int width, int reserved, bool wants_zero)
    {
        int length = (sign != 0) + before + 1 + after + reserved;
        bool zero = before == 0 && (width > 0 ? length < width : wants_zero || after == 0);
        if (!make_room(width, length + zero))
            return false;
        put(sign, sign != 0);
        put('0', zero);
        for (int k = 0; k <= before + after; k++)
            put(k == before ? '.' : '0' + number.digit(first + k - (k > before)));
        return true;
    }

    CUFC_INLINE void put_fixed(double x, int width, int after, int shift, bool wants_zero)
    {
        decimal<> number(x);
        number.point += number.count ? shift : 0;
        number.round(number.point + after);
        int before = number.point > 0 ? number.point : 0;
        put_mantissa(number, sign_of(is_negative(x)), number.point - before, before, after, width,
                     0, wants_zero);
    }

    // The digits before the point, or minus the zeros after it.
    static CUFC_INLINE int leading_digits(int code, int shift, const decimal<> &number)
    {
        if (code == 'N')
            return number.count ? ((number.point - 1) % 3 + 3) % 3 + 1 : 1;
        return code == 'S' ? 1 : shift;
    }

    CUFC_INLINE void put_scientific(double x, edit field, int shift)
    {
        decimal<> number(x);
        bool scaled = field.code != 'S' && field.code != 'N';
        int after = scaled && shift > 0 ? field.digits - shift + 1 : field.digits;
        number.round(leading_digits(field.code, shift, number) + after);
        int before = leading_digits(field.code, shift, number);
        int power = number.count ? number.point - before : 0, size = power < 0 ? -power : power;
        int places = field.exponent_digits > 0 ? field.exponent_digits : size > 99 ? 3 : 2;
        bool has_letter = field.exponent_digits > 0 || size <= 99;
        if (!put_mantissa(number, sign_of(is_negative(x)), before < 0 ? before : 0,
                          before < 0 ? 0 : before, after, field.width, has_letter + 1 + places,
                          true))
            return;
        put(field.code == 'D' ? 'D' : 'E', has_letter);
        put_digits(size, 10, power < 0 ? '-' : '+', places + 1, places);
    }

    CUFC_INLINE void put_word(const char *word, int length, int width)
    {
        if (make_room(width, length))
            for (int k = 0; k < length; k++)
                put(word[k]);
    }

    // Code '*' is list-directed output's G editing, which keeps the digits of its F form.
    CUFC_OUT_OF_LINE void put_real(double x, edit field)
    {
        bool spelled = field.width >= 8 + (x < 0);
        if (is_nan(x))
            return put_word("NaN", 3, field.width);
        if (!is_finite(x))
            return put_word("-Infinity" + (x > 0), (x < 0) + (spelled ? 8 : 3), field.width);
        if (field.code == 'F')
            return put_fixed(x, field.width, field.digits, scale_factor, false);
        if (field.code != 'G' && field.code != '*')
            return put_scientific(x, field, scale_factor);
        decimal<> number(x);
        number.round(field.digits);
        int before = number.count ? number.point : 1;
        int blanks = field.width <= 0            ? 0
                     : field.exponent_digits > 0 ? field.exponent_digits + 2
                                                 : 4;
        if (before >= 0 && before <= field.digits) {
            put_fixed(x, field.width - blanks, field.digits - before, 0, true);
            put(' ', blanks);
        } else if (field.code == '*') {
            put_scientific(x, {'S', field.width, field.digits - 1, field.exponent_digits}, 0);
        } else {
            put_scientific(x, field, scale_factor);
        }
    }

    static CUFC_INLINE edit listed_real(int bytes)
    {
        return bytes == 4 ? edit{'*', 16, 9, 2} : edit{'*', 25, 17, 3};
    }

    CUFC_INLINE void put_real_item(double x, int bytes)
    {
        edit listed = listed_real(bytes), field = begin_item(listed);
        if (field.digits < 0)
            field = {'G', 0, listed.digits, listed.exponent_digits};
        put_real(x, field);
    }

    CUFC_OUT_OF_LINE void put_complex(double re, double im, int bytes)
    {
        if (format) {
            put_real_item(re, bytes);
            put_real_item(im, bytes);
            return;
        }
        edit part = begin_item(listed_real(bytes));
        int width = 2 * part.width + 3;
        part.width = 0;
        basic_record pair = {};
        for (int k = 0; k < 2; k++) {
            pair.put(k ? ',' : '(');
            pair.put_real(k ? im : re, part);
        }
        pair.put(')');
        put_word(pair.text, pair.used, width);
    }
};

using record = basic_record<>;

template <typename Record> CUFC_INLINE void print_begin(Record *line, const void *format)
{
    line->format = static_cast<const edit *>(format);
    line->next = line->used = line->flushed = line->column = line->scale_factor = 0;
    line->plus = line->after_text = false;
}

template <typename Record, typename T> CUFC_INLINE void print_integer(Record *line, T value)
{
    line->put_integer(value, sizeof(T));
}

template <typename Record, typename T> CUFC_INLINE void print_real(Record *line, T value)
{
    line->put_real_item(value, sizeof(T));
}

template <typename Record, typename T> CUFC_INLINE void print_complex(Record *line, complex<T> z)
{
    line->put_complex(z.re, z.im, sizeof(T));
}

template <typename Record> CUFC_INLINE void print_logical(Record *line, bool value)
{
    line->put_word(value ? "T" : "F", 1, line->begin_item({'L', 1, -1, -1}).width);
}

template <typename Record> CUFC_INLINE void print_text(Record *line, const void *text, int length)
{
    int width = line->begin_item({'A', -1, -1, -1}, true).width;
    line->put_word(static_cast<const char *>(text), width > 0 && width < length ? width : length,
                   width);
}

template <typename Record> CUFC_INLINE void print_end(Record *line, bool advances)
{
    if (line->format)
        line->advance(false);
    if (advances)
        line->end_line();
    else
        line->flush();
}

} // namespace cufc

#undef CUFC_OUT_OF_LINE

#endif
