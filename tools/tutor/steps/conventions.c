/* The conventions that a table of steps follows, in words. */
#include "report/report.h"
#include "tutor/steps/chance.h"
#include "tutor/steps/clock_marks.h"
#include "tutor/steps/paging/report.h"

static void note_cache(const cs_config *config, const cs_cache_config *cache, const char *joint,
                       cs_text *notes) {
    cs_text_printf(notes, "%s%s%s of %s, %s", cache->name, joint,
                   cs_show_counted((uint64_t)cache->sets * cache->ways, "line").text,
                   cs_show_size(cache->line).text, cs_show_mapping(cache->sets, cache->ways).text);
    if (cache->ways > 1) {
        cs_text_printf(notes, ", %s", cs_policy_names[cache->replacement]);
    }
    cs_text_printf(notes, ", write-%s, %swrite-allocate", cs_write_policy_names[cache->write],
                   cache->allocate ? "" : "no ");
    if (cache->inclusion != CS_NON_INCLUSIVE) {
        cs_text_printf(notes, ", %s", cs_inclusion_names[cache->inclusion]);
    }
    cs_text_add(notes, cache->shared && config->cores > 1 ? ", shared" : "");
}

void tutor_note_rules(const cs_config *config, bool with_protocol, const char *joint,
                      const char *end, cs_text *notes) {
    static const char *const suppliers[] = {[CS_BY_MEMORY] = "only memory",
                                            [CS_BY_DIRTY] = "only a dirty copy or memory",
                                            [CS_BY_OWNER] = "the owner or memory",
                                            [CS_BY_ANY] = "any cache that has the line"};
    const cs_coherence_config *coherence = &config->coherence;
    for (unsigned index = 0; index < config->cache_count; index++) {
        note_cache(config, &config->caches[index], joint, notes);
        cs_text_add(notes, end);
    }
    if (!with_protocol) {
        return;
    }
    if (!cs_is_coherent(config)) {
        cs_text_printf(notes, "Protocol%snone; V is a valid copy, and D a dirty one%s", joint, end);
        return;
    }
    cs_text_printf(notes, "Protocol%s%s on a %s%s; %s answers a miss%s", joint,
                   config->protocol.name, cs_has_directory(config) ? "directory" : "bus",
                   coherence->upgrade ? "" : ", without BusUpgr", suppliers[coherence->supplier],
                   end);
    if (cs_has_directory(config)) {
        cs_text_printf(notes, "Home%s%s, and %s%s", joint,
                       coherence->network.placement == CS_DANCEHALL
                           ? "lies apart from every processor (--home changes that)"
                           : "shares a node with a processor, whose messages to it take no hop",
                       coherence->directory.forwarding ? "forwards a miss to the owner"
                                                       : "relays the owner's data",
                       end);
        cs_text_printf(
            notes,
            "Entries%sare uncached, shared or modified; modified means one owner, even in E%s",
            joint, end);
    }
}

void tutor_note_locks(const tutor_sequence *sequence, const char *joint, const char *end,
                      cs_text *notes) {
    static const struct {
        tutor_lock_op op;
        const char *rule;
    } rules[] = {
        {TUTOR_TEST_AND_SET, "is one write, of 1, and succeeds if the word was 0"},
        {TUTOR_EXCHANGE, "is one write, which also reads the word"},
        {TUTOR_FETCH_AND_ADD, "is one write, which also reads the word"},
        {TUTOR_COMPARE_AND_SWAP, "is one write even if it fails, as on x86"},
        {TUTOR_LOAD_LINKED, "links to a line, until another core writes it or the cache loses it"},
        {TUTOR_STORE_CONDITIONAL, "is a write if the link holds; if it fails, it is no reference"},
    };
    if (sequence->lock_ops) {
        cs_text_printf(notes, "Locks%sstart at 0, as do counters, unless they are given a value%s",
                       joint, end);
    }
    for (size_t i = 0; i < CS_COUNT_OF(rules); i++) {
        if (tutor_uses(sequence, rules[i].op)) {
            cs_text_printf(notes, "%s%s%s%s", tutor_lock_ops[rules[i].op].mnemonic, joint,
                           rules[i].rule, end);
        }
    }
}

void tutor_note_machines(const tutor_steps *machines, unsigned count, const tutor_view *view,
                         cs_text *notes) {
    bool has_caches = !tutor_paging_of(machines)->hides_caches;
    if (view->book->title) {
        cs_text_printf(notes, "Book\t%s\n", view->book->title);
    }
    for (unsigned which = 0; which < count; which++) {
        if (count > 1) {
            cs_text_printf(notes, "Machine\t%s\n", tutor_machine_name(machines, count, which).text);
        }
        if (tutor_translates(&machines[which])) {
            tutor_note_translation(&machines[which], "\t", "\n", notes);
        }
        if (has_caches) {
            tutor_note_rules(tutor_config_of(&machines[which]), view->as_coherence, "\t", "\n",
                             notes);
        }
        if (tutor_draws_victims(tutor_config_of(&machines[which]))) {
            cs_text_printf(notes,
                           "Seed\t%llu, for the draws of victims (--set seed=N changes that)\n",
                           (unsigned long long)tutor_config_of(&machines[which])->seed);
        }
    }
    tutor_note_givens(machines, "\t", "\n", notes);
    if (view->as_coherence) {
        cs_text_printf(notes,
                       "States\t- not in the cache, I invalidated; an upgrade counts as a %s\n",
                       tutor_upgrades_are_misses(view) ? "miss" : "hit");
    } else if (count == 1 && has_caches && tutor_translates(machines)) {
        cs_text_add(notes, "Lines\tgo by their physical block numbers, way by way; * is dirty\n");
    } else if (count == 1 && has_caches) {
        cs_text_add(notes,
                    "Lines\tgo by their block numbers, in the order of their ways; * is dirty\n");
    }
    if (count == 1 && has_caches && tutor_has_rrpvs(cs_first_cache(tutor_config_of(machines)))) {
        cs_text_printf(notes, "RRPV\tfollows a line's colon; %s\n",
                       cs_highest_rrpv(cs_first_cache(tutor_config_of(machines))) == 1
                           ? "it is one bit, and 1 means not recently used"
                           : "0 is the nearest use, and 3 the most distant");
    }
    if (count == 1 && has_caches && tutor_has_clock(cs_first_cache(tutor_config_of(machines)))) {
        cs_text_add(notes, "Clock\t" TUTOR_CLOCK_NOTE "\n");
    }
    tutor_note_locks(machines->sequence, "\t", "\n", notes);
    if (machines->options.prices) {
        cs_text_add(notes, "Prices\t");
        tutor_describe_prices(machines->options.prices, notes);
        cs_text_add(notes, tutor_translates(machines) ? "; translation is free\n" : "\n");
    }
    if (machines->count < machines->total && !view->may_cut_rows) {
        cs_text_printf(notes,
                       "Rows\tare the first %s of %s (--rows changes that); totals cover all\n",
                       cs_show_count(machines->count).text, cs_show_count(machines->total).text);
    }
}
