#include "config/host_caches.h"

#include "base/number.h"
#include "base/word_list.h"
#include "config/machine.h"
#include "config/yaml_parser.h"

#include <inttypes.h>
#include <unistd.h>

enum { LONGEST_FILE = 4096 };

typedef struct {
    uint64_t level, size, line, ways;
    int holds;
    cs_string cpus; /* that use it */
} host_cache;

/* The file's first line, or nothing if it cannot be read. */
static cs_string read_line(const char *folder, const char *name) {
    cs_auto_text path = {0};
    cs_auto_text text = {0};
    cs_error ignored;
    cs_text_printf(&path, "%s/%s", folder, name);
    cs_text_read_file(&text, cs_text_string(&path), LONGEST_FILE, &ignored);
    const char *bytes = cs_text_string(&text);
    return cs_excerpt_of(bytes, strcspn(bytes, "\r\n"));
}

static bool read_number(const char *folder, const char *name, uint64_t least, uint64_t *value,
                        cs_error *error) {
    cs_string line = read_line(folder, name);
    return (cs_parse_size(line.text, value) && *value >= least) ||
           CS_FAIL(error,
                   "%s/%s: expected a number, but found %s%s; this computer does not describe its "
                   "caches in full, so start from 'cachesim config desktop'",
                   folder, name, *line.text ? "" : "nothing", line.text);
}

static bool read_cache(const char *folder, host_cache *cache, cs_error *error) {
    static const char *const types[] = {"Data", "Instruction", "Unified", NULL};
    cache->holds = cs_word_index(read_line(folder, "type").text, types);
    cache->cpus = read_line(folder, "shared_cpu_list");
    return (cache->holds >= 0 ||
            CS_FAIL(error, "%s/type: expected %s", folder, cs_list_words(types).text)) &&
           read_number(folder, "level", 1, &cache->level, error) &&
           read_number(folder, "size", 1, &cache->size, error) &&
           read_number(folder, "coherency_line_size", 1, &cache->line, error) &&
           read_number(folder, "ways_of_associativity", 0, &cache->ways, error);
}

static int nearest_first(const void *one, const void *other) {
    const host_cache *a = one;
    const host_cache *b = other;
    return a->level == b->level ? a->holds - b->holds : cs_compare(a->level, b->level);
}

/* The threads of one core share its caches, which are private all the same. */
static void write_cache(const host_cache *cache, const char *own_cpus, cs_text *yaml) {
    static const char *const suffixes[] = {"D", "I", ""};
    static const char *const holdings[] = {" holds: data,", " holds: instructions,", ""};
    bool shared = *cache->cpus.text && strcmp(cache->cpus.text, own_cpus) != 0;
    cs_text_printf(yaml, "  - {name: L%" PRIu64 "%s, level: %" PRIu64 ",%s%s", cache->level,
                   suffixes[cache->holds], cache->level, holdings[cache->holds],
                   shared ? " shared: true," : "");
    if (cache->size % 1024 == 0) {
        bool mebibytes = cache->size % (1 << 20) == 0;
        cs_text_printf(yaml, " size: %" PRIu64 "%ciB,", cache->size >> (mebibytes ? 20 : 10),
                       mebibytes ? 'M' : 'K');
    } else {
        cs_text_printf(yaml, " size: %" PRIu64 ",", cache->size);
    }
    cs_text_printf(yaml, " line: %" PRIu64 ", ways: ", cache->line);
    cs_text_printf(yaml, cache->ways ? "%" PRIu64 "}" : "full}", cache->ways);
    cs_text_printf(yaml, "%s%s\n", shared ? "  # processors " : "", shared ? cache->cpus.text : "");
}

static bool check_config(const char *cpu, const cs_text *yaml, cs_error *error) {
    cs_config config;
    cs_node *root = !yaml->failed || CS_OUT_OF_MEMORY(error)
                        ? cs_document_parse(yaml->bytes, yaml->length, cpu, error)
                        : NULL;
    bool ok = root && cs_config_read(root, &config, error);
    cs_node_free(root);
    return ok;
}

bool cs_host_config(const char *cpu, cs_text *yaml, cs_error *error) {
    host_cache caches[CS_MAX_CACHES];
    size_t count = 0;
    bool ok = true;
    for (bool exists = true; ok && exists && count < CS_MAX_CACHES; count += exists) {
        cs_auto_text folder = {0};
        cs_text_printf(&folder, "%s/cache/index%zu", cpu, count);
        exists = access(cs_text_string(&folder), F_OK) == 0;
        ok = !exists || read_cache(folder.bytes, &caches[count], error);
    }
    if (!ok || count == 0) {
        return ok && CS_FAIL(error,
                             "%s/cache lists no caches; only Linux does, and not on every "
                             "computer, so start from 'cachesim config desktop'",
                             cpu);
    }
    qsort(caches, count, sizeof *caches, nearest_first);
    cs_string own_cpus = read_line(cpu, "topology/thread_siblings_list");
    cs_text_printf(yaml,
                   "# The caches of one processor, as Linux reports them. It reports no latency,\n"
                   "# replacement or inclusion, so those keep their defaults.\n"
                   "version: %d\ncaches:\n",
                   CS_CONFIG_VERSION);
    for (size_t i = 0; i < count; i++) {
        write_cache(&caches[i], *own_cpus.text ? own_cpus.text : caches[0].cpus.text, yaml);
    }
    return check_config(cpu, yaml, error);
}
