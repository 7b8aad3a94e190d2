/* The grammar of numbers, the CSV reader and the decoding of text, which every command shares. */
#include "base/array.h"
#include "base/csv.h"
#include "base/number.h"
#include "harness.h"

#include <stdlib.h>

START_TEST(a_number_has_one_grammar) {
    static const char *const spellings[] = {"1024",    "1_024", "1,024", "0x400", "0X4_00",
                                            "1.024e3", "2^10",  "2**10", "2¹⁰"};
    static const char *const mistakes[] = {
        "",    "-1",   "1.5",  "1,02", "1,0245", "_1",   "1_",    "0x", "2^",
        "3^2", "2^64", "2^-1", "1e",   "1 024",  "1e20", "2^2^2", "1.", "18446744073709551616"};
    bool (*const parsers[])(const char *, uint64_t *) = {cs_parse_whole, cs_parse_size,
                                                         cs_parse_count};
    for (size_t parser = 0; parser < CS_COUNT_OF(parsers); parser++) {
        uint64_t value;
        for (size_t i = 0; i < CS_COUNT_OF(spellings); i++) {
            REQUIRE(parsers[parser](spellings[i], &value) && value == 1024, "%s", spellings[i]);
        }
        for (size_t i = 0; i < CS_COUNT_OF(mistakes); i++) {
            REQUIRE(!parsers[parser](mistakes[i], &value), "%s", mistakes[i]);
        }
    }
}
END_TEST

START_TEST(a_prefix_is_binary_in_a_size_and_decimal_in_a_count) {
    uint64_t value;
    unsigned twos;
    ck_assert(cs_parse_size("1.5 KiB", &value) && value == 1536);
    ck_assert(cs_parse_size("2^4 K", &value) && value == 16384);
    ck_assert(cs_parse_count("1.5k", &value) && value == 1500);
    ck_assert(!cs_parse_count("1KiB", &value) && !cs_parse_whole("1K", &value));
    ck_assert(cs_parse_large_size("2^64 bytes", &value, &twos) && value == 1 && twos == 64);
}
END_TEST

/* The fields, with | after each and / after each row. */
static cs_string rows_of(const char *text, bool has_comments) {
    cs_string rows = {""};
    cs_span fields[4];
    for (cs_span rest = {text, text + strlen(text)}; rest.at < rest.end;) {
        int count = cs_csv_row(&rest, ',', has_comments, fields, CS_COUNT_OF(fields));
        for (int i = 0; i < count; i++) {
            cs_string_add(&rows, "%s|", cs_csv_string(fields[i]).text);
        }
        cs_string_add(&rows, count < 0 ? "open" : "/");
    }
    return rows;
}

START_TEST(csv_is_read_as_spreadsheets_write_it) {
    static const char *const cases[][2] = {
        {"a, b ,\n,c", "a|b||/|c|/"},   {"\"a, \"\"b\"\"\",\"c\nd\"\ne", "a, \"b\"|c d|/e|/"},
        {"5\" disk,x", "5\" disk|x|/"}, {"a,\"b\nc", "open"},
        {"a # b,c", "a # b|c|/"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        cs_string rows = rows_of(cases[i][0], false);
        ck_assert_str_eq(rows.text, cases[i][1]);
    }
    cs_string rows = rows_of("a,\"b #\" # c,d", true);
    ck_assert_str_eq(rows.text, "a|b #|/");
}
END_TEST

START_TEST(text_is_the_same_however_it_was_saved) {
#define SAVED(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }
    static const struct {
        const char *bytes;
        size_t length;
    } files[] = {
        SAVED("\xC3\xA9 x\n"),
        SAVED("\xEF\xBB\xBF\xC3\xA9\xC2\xA0x\r\n"),
        SAVED("\xE9\xA0x\r"),
        SAVED("\xFF\xFE\xE9\0 \0x\0\r\0\n\0"),
        SAVED("\xFE\xFF\0\xE9\0 \0x\0\n"),
    };
    cs_text text = {0};
    for (size_t i = 0; i < CS_COUNT_OF(files); i++) {
        ck_assert(cs_decode_text(files[i].bytes, files[i].length, &text));
        ck_assert_str_eq(text.bytes, "\xC3\xA9 x\n");
        cs_text_free(&text);
    }
    ck_assert(!cs_decode_text("\xFF\xFEx\0y", 5, &text));
    ck_assert(!cs_decode_text("PK\3\4\0\0", 6, &text));
    cs_text_free(&text);
}
END_TEST

START_TEST(an_array_keeps_its_items_as_it_grows) {
    uint64_t *items = NULL;
    size_t count = 0;
    for (uint64_t i = 0; i < 100; i++) {
        REQUIRE(CS_APPEND(items, count, i * i), "no memory");
    }
    count = 10;
    ck_assert(CS_EXTEND(items, count, 1000));
    ck_assert(count == 1000 && items[9] == 81 && items[10] == 0 && items[999] == 0);
    free(items);
}
END_TEST

SUITE(base, a_number_has_one_grammar, a_prefix_is_binary_in_a_size_and_decimal_in_a_count,
      csv_is_read_as_spreadsheets_write_it, text_is_the_same_however_it_was_saved,
      an_array_keeps_its_items_as_it_grows)
