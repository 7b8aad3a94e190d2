/* The vector decoder against the portable one, and the reader against what was written. */
#include "harness.h"
#include "trace/decode.h"
#include "trace/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const cs_format *format;
    const char
        *shapes[5]; /* @ is an address, % a bare one that ends the line, and # a small number */
} layouts[] = {
    {&cs_plain_format, {"r @", "W @ #", "# w @", "#\ti\t@ #", "load @ #"}},
    {&cs_lackey_format, {" L @,#", " S @,#", "I  @,#", " M @,#", "L @, #"}},
    {&cs_din_format, {"0 @", "1 @", "2 @", "2\t@ #", "4 @"}},
    {&cs_din_format, {"0 %", "1 %", "2 %", "2 %", "2 %"}},
    {&cs_plain_format, {"r %", "w %", "i %", "R %", "r %"}},
    {&cs_nus_format, {"0 @", "1 @", "2 @", "0 @", "1\t@"}},
    {&cs_jhu_format, {"l @ #", "s @ #", "l @", "S @ #", "s\t@\t#"}},
    {&cs_side_format, {"@ I", "@ D", "@ W", "@\tr", "@ d"}},
};

static void add_line(cs_random *random, const char *shape, cs_text *text) {
    static const char *const prefixes[] = {"", "", "0x", "0X", "000"};
    static const char *const endings[] = {"\n", "\n", "\n", "\n", "\r\n", " \n", "\n\n", " # no\n"};
    for (; *shape; shape++) {
        uint64_t number = cs_random_next(random);
        if (*shape == '%') {
            cs_text_printf(text, "%" PRIx64 "\n", number >> cs_random_below(random, 64));
            return;
        }
        if (*shape == '@') {
            cs_text_add(text, PICK(random, prefixes));
            cs_text_printf(text, number & 1 ? "%" PRIx64 : "%" PRIX64,
                           number >> cs_random_below(random, 64));
        } else if (*shape == '#') {
            cs_text_printf(text, "%u", 1 + (unsigned)(number % (number >> 62 ? 20 : 250)));
        } else {
            cs_text_append(text, shape, 1);
        }
    }
    cs_text_add(text, PICK(random, endings));
}

static void damage(cs_random *random, cs_text *text) {
    static const char likely[] = "0129afgxX/:@`G, \t\r\n#-rwiLM";
    char *victim = text->bytes + cs_random_below(random, (uint32_t)text->length - 1);
    *victim = PICK(random, likely);
    if (cs_random_below(random, 4) == 0) {
        *victim = (char)cs_random_below(random, 256);
    }
}

START_TEST(the_fast_decoders_agree_on_sound_odd_and_bad_lines) {
    cs_random random = {7};
    unsigned refused = 0;
    enum { ROUNDS = 60000 };
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t layout = round % CS_COUNT_OF(layouts);
        cs_dialect dialect = {.format = layouts[layout].format};
        cs_block_decoder *decoder =
            (cs_random_below(&random, 2) ? cs_vector_decoder : cs_scalar_decoder)(dialect.format);
        cs_text text = {0};
        for (unsigned lines = round % 101 ? 3 : 700; lines > 0; lines--) {
            add_line(&random, PICK(&random, layouts[layout].shapes), &text);
        }
        for (unsigned faults = cs_random_below(&random, 3); faults > 0; faults--) {
            damage(&random, &text);
        }
        size_t length = text.length;
        cs_text_repeat(&text, round % 2 ? '\n' : '1', CS_BLOCK_SLACK);
        cs_ref *refs = calloc(2 * length, sizeof *refs);
        cs_decoding plain = {.out = refs};
        cs_decoding fast = {.out = refs + length};
        cs_span block = {text.bytes, text.bytes + length};
        cs_decode_portable(&dialect, block, &plain);
        (decoder ? decoder : cs_decode_portable)(&dialect, block, &fast);
        REQUIRE(fast.lines == plain.lines && fast.cause == plain.cause &&
                    fast.out == plain.out + length &&
                    memcmp(refs, refs + length, (size_t)(plain.out - refs) * sizeof *refs) == 0,
                "%s: %.*s", dialect.format->name, (int)cs_min(length, 200), text.bytes);
        refused += plain.cause != NULL;
        free(refs);
        cs_text_free(&text);
    }
    ck_assert(refused > ROUNDS / 10 && refused < ROUNDS * 9 / 10);
}
END_TEST

static cs_ref reference_number(uint64_t number) {
    uint64_t bits = cs_hash(number);
    return (cs_ref){bits >> bits % 61, 0, 0, (uint16_t)(bits >> 40 & 1)};
}

/* Lines of every length meet the edges of the reader's buffers, and the last line is bad. */
START_TEST(a_long_file_comes_out_whole_and_its_fault_has_the_right_line) {
    enum { LINES = 200000 };
    cs_text text = {0};
    for (uint64_t i = 0; i < LINES; i++) {
        cs_ref ref = reference_number(i);
        cs_text_printf(&text, "%d %" PRIx64 "%*s%s", ref.kind, ref.address, i % 997 ? 0 : 3000, "",
                       i % 3 ? "\n" : "\r\n");
    }
    cs_text_add(&text, "0 12z4");
    for (int threaded = 0; threaded < 2; threaded++) {
        int fd = file_of(text.bytes, text.length);
        cs_error error;
        cs_reader *reader =
            cs_reader_open(fd, "t", &(cs_reader_options){.threaded = threaded}, &error);
        uint64_t count = 0;
        for (cs_batch batch; cs_reader_next(reader, &batch, &error);) {
            REQUIRE(batch.count > 0, "the bad line was passed over");
            for (size_t i = 0; i < batch.count; i++) {
                cs_ref expected = reference_number(count++);
                REQUIRE(!memcmp(&batch.refs[i], &expected, sizeof expected), "line %d", (int)count);
            }
        }
        ck_assert_uint_eq(count, LINES);
        ck_assert_ptr_nonnull(strstr(error.message, "t:200001:"));
        cs_reader_close(reader);
        close(fd);
    }
    cs_text_free(&text);
}
END_TEST

SUITE(decode, the_fast_decoders_agree_on_sound_odd_and_bad_lines,
      a_long_file_comes_out_whole_and_its_fault_has_the_right_line)
