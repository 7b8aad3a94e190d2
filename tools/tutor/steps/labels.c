/* The names of blocks, words, caches and states in the reports of steps. */
#include "report/report.h"
#include "tutor/steps/paging/report.h"

#include "machine/page_table.h"

#include <inttypes.h>

const char *const tutor_entry_names[] = {"uncached", "shared", "modified"};

cs_string tutor_core_name(const tutor_steps *steps, unsigned core) {
    if (core < strlen(steps->sequence->letters)) {
        return cs_string_of("%c", steps->sequence->letters[core]);
    }
    return cs_string_of("P%u", core + steps->sequence->first_number);
}

/* Requests, answers to a forward, and write-backs go to the home. Only data may pass it by. */
cs_string tutor_node_name(const tutor_steps *steps, const tutor_step *step,
                          const tutor_event *message, bool is_sender) {
    unsigned kind = message->detail;
    bool from_home =
        kind == CS_MESSAGE_FORWARD || kind == CS_MESSAGE_INVALIDATE || kind == CS_MESSAGE_GRANT;
    bool is_home = from_home == is_sender;
    if (kind == CS_MESSAGE_DATA) {
        bool forwards = tutor_config_of(steps)->coherence.directory.forwarding;
        bool from_owner = (int)message->from == step->source_core &&
                          (forwards || (message - 1)->detail == CS_MESSAGE_FORWARD);
        is_home = is_sender ? !from_owner : from_owner && !forwards;
    }
    return is_home ? cs_string_of("home")
                   : tutor_core_name(steps, is_sender ? message->from : message->to);
}

cs_string tutor_show_address(const tutor_steps *steps, uint64_t address) {
    const tutor_sequence *sequence = steps->sequence;
    return tutor_show_digits(address / sequence->unit_bytes, sequence->radix.base,
                             sequence->radix.address_bits);
}

cs_string tutor_show_physical(const tutor_steps *steps, uint64_t address, uint64_t unit) {
    const tutor_sequence *sequence = steps->sequence;
    unsigned below = cs_bits_for(unit / sequence->unit_bytes);
    unsigned bits = (unsigned)cs_max(sequence->paging.physical_bits, below) - below;
    return tutor_is_unknown(steps, address)
               ? cs_string_of("?")
               : tutor_show_digits(address / unit, sequence->radix.base, bits);
}

cs_string tutor_show_tag(const tutor_steps *steps, unsigned cache, tutor_location place) {
    return tutor_is_in_tables(steps, place.physical)
               ? cs_string_of("-")
               : tutor_show_physical(steps, place.physical,
                                     tutor_tag_unit(tutor_config_of(steps), cache));
}

cs_string tutor_show_set(const tutor_steps *steps, unsigned cache, tutor_location place) {
    const cs_config *config = tutor_config_of(steps);
    return tutor_show_digits(tutor_set_at(config, cache, place), steps->sequence->radix.base,
                             cs_bits_for(config->caches[cache].sets));
}

cs_string tutor_show_block(const tutor_steps *steps, unsigned cache, tutor_location place) {
    uint64_t line = tutor_config_of(steps)->caches[cache].line;
    unsigned base = steps->sequence->radix.base;
    if (tutor_is_in_tables(steps, place.physical)) {
        return cs_string_of(
            "PT%u:%s", (unsigned)(place.physical / CS_TABLES_START),
            tutor_show_digits(place.physical % CS_TABLES_START / line, base, 0).text);
    }
    return tutor_show_digits(place.physical / line, base, 0);
}

cs_string tutor_variables_in(const tutor_sequence *sequence, uint64_t address, uint64_t size) {
    cs_string name = {""};
    for (unsigned i = 0; i < sequence->symbol_count; i++) {
        const tutor_symbol *symbol = &sequence->symbols[i];
        if (symbol->rank == 0 && symbol->address / size == address / size) {
            cs_string_add(&name, "%s%s", *name.text ? "," : "",
                          *symbol->name ? symbol->name : "the line");
        }
    }
    return name;
}

cs_string tutor_line_name(const tutor_steps *steps, unsigned cache, tutor_location place) {
    cs_string name = tutor_variables_in(steps->sequence, place.logical,
                                        tutor_config_of(steps)->caches[cache].line);
    return *name.text ? name : tutor_show_block(steps, cache, place);
}

cs_string tutor_show_reference(const tutor_steps *steps, const tutor_step *step) {
    static const char *const verbs[] = {"R", "W", "I"};
    const tutor_sequence *sequence = steps->sequence;
    const tutor_item *item = step->item;
    uint64_t address = item->ref.address;
    cs_string name = tutor_name_at(sequence, address);
    cs_string shown = cs_string_of("%s", item->action == TUTOR_EVICTION ? "evict"
                                         : item->lock_op ? tutor_lock_ops[item->lock_op].mnemonic
                                                         : verbs[item->ref.kind]);
    if (item->action == TUTOR_BY_DMA) {
        shown = cs_string_of("DMA %s", shown.text);
    } else if (sequence->names_processors || cs_machine_cores(steps->simulation.machine) > 1) {
        shown = cs_string_of("%s %s", tutor_core_name(steps, step->core).text, shown.text);
    }
    name = tutor_symbol_at(sequence, address) ? name : tutor_show_address(steps, address);
    bool is_usual = item->lock_op && item->value == tutor_lock_ops[item->lock_op].usual_value &&
                    !item->expected;
    if (item->lock_op == TUTOR_COMPARE_AND_SWAP && *name.text) {
        cs_string_add(&shown, "(%s,%" PRId64 ",%" PRId64 ")", name.text, item->expected,
                      item->value);
    } else if (item->lock_op == TUTOR_FETCH_AND_ADD && !is_usual) {
        cs_string_add(&shown, "(%s,%" PRId64 ")", name.text, item->value);
    } else {
        cs_string_add(&shown, "%s%s", *name.text ? " " : "", name.text);
        if (item->has_value && !is_usual) {
            cs_string_add(&shown, "=%" PRId64, item->value);
        }
    }
    return shown;
}

cs_string tutor_show_datum(const tutor_steps *steps, const tutor_step *step) {
    const tutor_sequence *sequence = steps->sequence;
    if (step->datum.known) {
        return tutor_show_digits((uint64_t)step->datum.number, sequence->givens.base.data_base,
                                 (unsigned)(8 * sequence->unit_bytes));
    }
    return cs_string_of("%s",
                        tutor_is_access(step) && step->item->ref.kind != CACHESIM_WRITE ? "-" : "");
}

const char *tutor_kind_name(int kind) {
    if (kind == CS_TRUE_SHARING || kind == CS_TRUE_SHARING_UPGRADES) {
        return "true sharing";
    }
    if (kind == CS_FALSE_SHARING || kind == CS_FALSE_SHARING_UPGRADES) {
        return "false sharing";
    }
    return kind == TUTOR_NONE ? "" : cs_cache_counters[kind].name;
}

cs_string tutor_source_name(const tutor_steps *steps, const tutor_step *step) {
    if (step->source_core != TUTOR_NONE) {
        return tutor_core_name(steps, (unsigned)step->source_core);
    }
    if (step->source_cache >= 0) {
        return cs_string_of("%s", tutor_config_of(steps)->caches[step->source_cache].name);
    }
    return cs_string_of("%s", step->source_cache == TUTOR_IN_MEMORY ? "memory" : "");
}

const char *tutor_result_name(const tutor_step *step, const tutor_view *view) {
    if (!tutor_is_access(step)) {
        return "";
    }
    if (step->hit && step->upgrade && view->as_coherence) {
        return tutor_upgrades_are_misses(view) ? "miss" : "upgrade";
    }
    return step->hit ? "hit" : "miss";
}

void tutor_write_traffic(const tutor_steps *steps, const tutor_step *step, cs_text *out) {
    bool on_bus = !cs_has_directory(tutor_config_of(steps));
    size_t start = out->length;
    for (const tutor_event *event = step->events; event < step->events + step->event_count;
         event++) {
        const char *joint = out->length > start ? ", " : "";
        if (event->type == CS_EVENT_MESSAGE) {
            cs_text_printf(out, "%s%s %s>%s", joint, cs_message_names[event->detail],
                           tutor_node_name(steps, step, event, true).text,
                           tutor_node_name(steps, step, event, false).text);
        } else if (on_bus && event->type == CS_EVENT_TRANSACTION) {
            cs_text_printf(out, "%s%s", joint, cs_protocol_event_names[event->detail]);
        } else if (on_bus && event->type == CS_EVENT_FLUSH) {
            cs_text_printf(out, "%sFlush", joint);
        }
    }
}

const char *tutor_outcome_name(const tutor_step *step) {
    static const char *const names[] = {
        [TUTOR_NO_OUTCOME] = "", [TUTOR_SUCCEEDED] = "succeeds", [TUTOR_FAILED] = "fails"};
    return names[step->lock.outcome];
}

enum { CACHE_TRAITS = 8, TRAITS = CACHE_TRAITS + TUTOR_PAGING_TRAITS };

static cs_string trait_of(const tutor_steps *steps, unsigned trait) {
    const cs_config *config = tutor_config_of(steps);
    const cs_cache_config *cache = cs_first_cache(config);
    const char *protocol = cs_is_coherent(config) ? config->protocol.name : "no protocol";
    const cs_string traits[CACHE_TRAITS] = {
        cs_string_of("%s", config->cores > 1 ? protocol : ""),
        cs_string_of("%s", cs_has_directory(config) ? "directory" : "bus"),
        cs_string_of("write-%s", cs_write_policy_names[cache->write]),
        cs_string_of("%sallocate", cache->allocate ? "" : "no-"),
        cs_show_size(cache->size),
        cs_string_of("%s lines", cs_show_size(cache->line).text),
        cs_show_mapping(cache->sets, cache->ways),
        cs_string_of("%s", cs_policy_names[cache->replacement]),
    };
    return trait >= CACHE_TRAITS                  ? tutor_paging_trait(config, trait - CACHE_TRAITS)
           : tutor_paging_of(steps)->hides_caches ? (cs_string){""}
                                                  : traits[trait];
}

/* TRAITS if there is none. */
static unsigned first_difference(const tutor_steps *one, const tutor_steps *other) {
    unsigned trait = 0;
    for (; trait < TRAITS; trait++) {
        cs_string own = trait_of(one, trait), theirs = trait_of(other, trait);
        if (*own.text && *theirs.text && strcmp(own.text, theirs.text) != 0) {
            break;
        }
    }
    return trait;
}

cs_string tutor_machine_name(const tutor_steps *machines, unsigned count, unsigned which) {
    bool is_telling[TRAITS + 1] = {false};
    cs_string name = {""};
    for (unsigned other = 0; other < count; other++) {
        if (other != which) {
            is_telling[first_difference(&machines[which], &machines[other])] = true;
        }
    }
    for (unsigned trait = 0; trait <= TRAITS; trait++) {
        if (is_telling[trait]) {
            cs_string word = trait < TRAITS ? trait_of(&machines[which], trait)
                                            : cs_string_of("%c", 'A' + which);
            cs_string_add(&name, "%s%s", *name.text ? " " : "", word.text);
        }
    }
    return name;
}
