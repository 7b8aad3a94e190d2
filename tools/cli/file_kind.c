#include "cli/file_kind.h"

#include "base/encoding.h"
#include "base/word_list.h"
#include "config/yaml_parser.h"
#include "trace/reader.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

enum { SAMPLE_BYTES = 1 << 16, MOST_COLUMNS = 10, MANY_RECORDS = 10 };

static bool has_suffix(const char *path, const char *const *suffixes) {
    const char *dot = strrchr(cs_base_name(path), '.');
    return dot && cs_word_index(dot + 1, suffixes) >= 0;
}

static bool has_line_starting(const char *text, const char *opening) {
    return cs_starts_with(text, opening) || strstr(text, cs_string_of("\n%s", opening).text);
}

/* Pages, charts, Moodle's questions, results in JSON, gradebooks and profiles. */
static bool is_our_output(const char *bytes) {
    static const char *const openings[] = {"<!doctype html>",     "<svg ",          "<?xml ",
                                           "id,name,submitted,",  "Username,",      "Student,ID,",
                                           "OrgDefinedId,",       "Email address,", "ID number,",
                                           "# callgrind format\n"};
    for (size_t i = 0; i < CS_COUNT_OF(openings); i++) {
        if (cs_starts_with(bytes, openings[i])) {
            return true;
        }
    }
    if (cs_starts_with(bytes, "ID,")) { /* marks for Moodle, unless a trace's columns follow */
        cs_span heading = cs_take_line(&(cs_span){bytes + strlen("ID,"), strchr(bytes, '\0')});
        return !cs_span_count(heading, ',') && cs_column_named(heading) == CS_IGNORED_COLUMN;
    }
    return *bytes == '{' && cs_starts_with(bytes + strspn(bytes, "{ \n"), "\"schema\"");
}

/* A machine, a protocol or an assignment. */
static bool is_config(const cs_text *text) {
    static const char *const keys[] = {"caches", "coherence", "gpu", "states", "tasks"};
    cs_error ignored;
    cs_node *root = cs_document_parse(cs_text_string(text), text->length, "", &ignored);
    bool found = false;
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        const cs_node *section = cs_node_get(root, keys[i]);
        found |= section && section->type != CS_SCALAR;
        /* One with a slip in it is still somebody's work. */
        found |= has_line_starting(cs_text_string(text), cs_string_of("%s:\n", keys[i]).text);
    }
    cs_node_free(root);
    return found;
}

static bool is_source(const char *text) {
    static const char *const openings[] = {"#include", "#define", "int main(", "__global__ "};
    bool found = cs_starts_with(text, "#!");
    for (size_t i = 0; i < CS_COUNT_OF(openings); i++) {
        found |= has_line_starting(text, openings[i]);
    }
    return found;
}

static bool reads_as_trace(int fd, const char *path) {
    cs_error ignored;
    cs_symbols symbols = {0};
    lseek(fd, 0, SEEK_SET);
    cs_reader *reader =
        cs_reader_open(fd, path, &(cs_reader_options){.symbols = &symbols}, &ignored);
    cs_batch batch;
    bool reads = reader && cs_reader_next(reader, &batch, &ignored) && batch.count > 0 &&
                 (batch.count >= MANY_RECORDS || cs_reader_next(reader, &batch, &ignored));
    cs_reader_close(reader);
    cs_symbols_free(&symbols);
    return reads;
}

/* A few plain words, of which one at least is a number. A report has longer rows, or signs such as
 * % and /, and an answer form has a name before a colon. */
static bool looks_like_record(cs_span line) {
    size_t words = 0;
    bool has_number = false;
    for (const char *at = line.at; at < line.end; at++) {
        bool starts_word =
            isalnum((unsigned char)*at) && (at == line.at || !isalnum((unsigned char)at[-1]));
        words += starts_word;
        has_number |= starts_word && isdigit((unsigned char)*at);
        bool ends_name = *at == ':' && at + 1 < line.end && at[1] == ' ' && !has_number;
        if (ends_name || (!isalnum((unsigned char)*at) && !strchr(" \t,;:_=|()[]", *at))) {
            return false;
        }
    }
    return has_number && words <= MOST_COLUMNS;
}

/* A trace that needs --columns, or has a bad line, is no less worth keeping. */
static bool looks_like_trace(const char *text) {
    size_t records = 0;
    size_t others = 0;
    CS_EACH_LINE (line, text) {
        cs_span words = cs_span_trim(line);
        if (words.at < words.end && *words.at != '#') {
            *(looks_like_record(words) ? &records : &others) += 1;
        }
    }
    return records >= 2 && others <= 1 + records / MANY_RECORDS;
}

static cli_file_kind kind_by_name(const char *path) {
    static const char *const sources[] = {"c",   "h", "cc", "cpp",  "cxx", "hh", "hpp", "cu", "cuh",
                                          "ptx", "s", "py", "java", "rs",  "go", "sh",  NULL};
    if (has_suffix(path, sources) || strcmp(cs_base_name(path), "Makefile") == 0) {
        return CLI_SOURCE_FILE;
    }
    if (has_suffix(path, (const char *const[]){"yaml", "yml", NULL})) {
        return CLI_CONFIG_FILE;
    }
    return has_suffix(path, (const char *const[]){"trace", "trc", "din", NULL}) ? CLI_TRACE_FILE
                                                                                : CLI_OTHER_FILE;
}

static cli_file_kind kind_of_text(int fd, const char *path, const cs_text *text) {
    const char *string = cs_text_string(text);
    if (is_config(text)) {
        return CLI_CONFIG_FILE;
    }
    if (is_source(string)) {
        return CLI_SOURCE_FILE;
    }
    if (reads_as_trace(fd, path) || looks_like_trace(string)) {
        return CLI_TRACE_FILE;
    }
    bool is_sweep = cs_starts_with(string, "Trace    ") || cs_starts_with(string, "trace,");
    return is_sweep ? CLI_OTHER_FILE : kind_by_name(path);
}

/* Bytes that are no text, or that this build cannot inflate, are most likely a trace's. */
static cli_file_kind kind_of(int fd, const char *path) {
    char sample[SAMPLE_BYTES + 1] = {0};
    if (pread(fd, sample, 4, 0) <= 0 || cs_starts_with(sample, "PK\3\4")) {
        return CLI_OTHER_FILE;
    }
    if (cs_starts_with(sample, "\177ELF")) {
        return CLI_PROGRAM_FILE;
    }
    cs_error ignored;
    size_t length;
    cs_source *source = cs_source_open(fd, NULL, &ignored);
    bool is_read = source && cs_source_read(source, sample, SAMPLE_BYTES, &length, &ignored);
    bool is_recorded = is_read && cs_is_recorded(source);
    cs_source_close(source);
    if (is_read && is_our_output(sample)) {
        return CLI_OTHER_FILE;
    }
    cs_auto_text text = {0};
    return is_read && !is_recorded && cs_decode_text(sample, length, &text)
               ? kind_of_text(fd, path, &text)
               : CLI_TRACE_FILE;
}

cli_file_kind cli_kind_of_file(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return CLI_OTHER_FILE;
    }
    cli_file_kind kind = kind_of(fd, path);
    close(fd);
    return kind;
}
