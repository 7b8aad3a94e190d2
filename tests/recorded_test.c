/* The recorded format: what goes in comes out, and damage never passes for a trace. */
#include "harness.h"
#include "trace/reader.h"
#include "trace/recorded/symbol_encoding.h"

#include <stdlib.h>
#include <unistd.h>

enum { SITES = 6 };

static void random_records(cs_random *random, cs_ref *refs, uint32_t *sites, size_t count) {
    uint64_t addresses[SITES] = {0};
    for (size_t i = 0; i < count; i++) {
        bool surprises = cs_random_below(random, 20) == 0;
        uint32_t site =
            surprises && i >= SITES ? cs_random_below(random, SITES) : (uint32_t)i % SITES;
        addresses[site] += surprises ? cs_random_next(random) >> cs_random_below(random, 64) : 8;
        uint32_t thread =
            surprises ? cs_random_below(random, CS_MAX_RECORDED_THREADS) : (uint32_t)i / SITES % 3;
        refs[i] = (cs_ref){addresses[site], thread, (uint16_t)(1 << site), site % 2};
        sites[i] = site;
    }
}

static cs_text written(cs_batch batch) {
    char path[] = "/tmp/cachesim-test-XXXXXX";
    close(mkstemp(path));
    cs_error error;
    cs_output *output = cs_output_open(path, &error);
    cs_predictor *predictor = cs_predictor_new();
    cs_symbols symbols = {0};
    cs_text bytes = {0};
    ck_assert(output && cs_write_header(output, &error));
    for (size_t at = 0, half = batch.count / 2; at < batch.count; at += half) {
        cs_encode_references(predictor, (cs_batch){batch.refs + at, half, batch.sites + at},
                             &bytes);
        cs_end_references(predictor, &bytes);
        ck_assert(cs_write_block(output, CS_REFERENCES_BLOCK, &bytes, &error));
    }
    cs_add_variable(&symbols, (cs_variable){"v", "global", "a.c", 1});
    for (uint64_t line = 0; line < SITES; line++) {
        cs_add_site(&symbols, (cs_site){"a.c", "f", line});
    }
    ck_assert(cs_finish_recording(output, &symbols, &error) &&
              cs_text_read_file(&bytes, path, 1 << 30, &error));
    unlink(path);
    cs_output_close(output);
    cs_predictor_free(predictor);
    cs_symbols_free(&symbols);
    return bytes;
}

/* False if it is refused; records that differ fail the test. */
static bool reads_back(const char *bytes, size_t length, cs_batch expected) {
    int fd = file_of(bytes, length);
    cs_error error;
    cs_symbols symbols = {0};
    cs_reader *reader = cs_reader_open(fd, "t", &(cs_reader_options){.symbols = &symbols}, &error);
    size_t count = 0;
    bool same = true;
    cs_batch batch = {.count = 1};
    bool ok = reader != NULL;
    while (ok && batch.count && (ok = cs_reader_next(reader, &batch, &error))) {
        same = same && count + batch.count <= expected.count &&
               (!batch.count ||
                (batch.sites &&
                 !memcmp(batch.refs, expected.refs + count, batch.count * sizeof(cs_ref)) &&
                 !memcmp(batch.sites, expected.sites + count, batch.count * sizeof(uint32_t))));
        count += batch.count;
    }
    REQUIRE(!ok || (same && count == expected.count && symbols.site_count == SITES), "misread");
    cs_reader_close(reader);
    cs_symbols_free(&symbols);
    close(fd);
    return ok;
}

START_TEST(records_come_back_as_they_went_in) {
    enum { COUNT = 200000 };
    static cs_ref refs[COUNT];
    static uint32_t sites[COUNT];
    random_records(&(cs_random){1}, refs, sites, COUNT);
    cs_batch batch = {refs, COUNT, sites};
    cs_text bytes = written(batch);
    ck_assert(reads_back(bytes.bytes, bytes.length, batch));
    cs_text_free(&bytes);
}
END_TEST

START_TEST(loops_of_any_period_and_length_come_back) {
    enum { COUNT = 200000 };
    static cs_ref refs[COUNT];
    static uint32_t sites[COUNT];
    uint64_t addresses[SITES] = {0};
    cs_random random = {2};
    for (size_t i = 0; i < COUNT;) {
        uint32_t period = i ? 1 + cs_random_below(&random, SITES) : SITES;
        uint32_t thread = cs_random_below(&random, 2);
        uint64_t stride = (uint64_t)cs_random_below(&random, 200) - 100;
        for (size_t end = cs_min(COUNT, i + SITES + cs_random_below(&random, 900)); i < end; i++) {
            uint32_t site = sites[i] = (uint32_t)i % period;
            refs[i] =
                (cs_ref){addresses[site] += stride * site, thread, (uint16_t)(1 << site), site % 2};
        }
    }
    cs_batch batch = {refs, COUNT, sites};
    cs_text bytes = written(batch);
    ck_assert(reads_back(bytes.bytes, bytes.length, batch));
    cs_text_free(&bytes);
}
END_TEST

START_TEST(every_truncation_and_every_flipped_byte_is_refused) {
    enum { COUNT = 60 };
    cs_ref refs[COUNT];
    uint32_t sites[COUNT];
    random_records(&(cs_random){2}, refs, sites, COUNT);
    cs_batch batch = {refs, COUNT, sites};
    cs_text bytes = written(batch);
    for (size_t at = 1; at < bytes.length; at++) {
        REQUIRE(!reads_back(bytes.bytes, at, batch), "cut at %zu", at);
        ((uint8_t *)bytes.bytes)[at - 1] ^= (uint8_t)(1 << at % 8);
        REQUIRE(!reads_back(bytes.bytes, bytes.length, batch), "flipped at %zu", at - 1);
        ((uint8_t *)bytes.bytes)[at - 1] ^= (uint8_t)(1 << at % 8);
    }
    cs_text_free(&bytes);
}
END_TEST

SUITE(recorded, loops_of_any_period_and_length_come_back, records_come_back_as_they_went_in,
      every_truncation_and_every_flipped_byte_is_refused)
