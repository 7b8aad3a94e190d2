#include "trace/recorded/stretch_reader.h"

#include "trace/recorded/symbols.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum { ROOM = CS_LONGEST_STRETCH };

struct cs_stretch_reader {
    cs_stretch_model model;
    cs_fetch_filter *filter;
    size_t sites;
    bool in_block, met_end; /* of that block */
    bool has_threads;
    unsigned code; /* of the correction that follows the run */
    /* For the end of a buffer, where a stretch may not fit. */
    cs_ref spare_refs[2 * ROOM];
    uint32_t spare_sites[2 * ROOM];
    size_t spare_count, spare_given;
};

cs_stretch_reader *cs_stretch_reader_new(cs_fetch_filter *filter) {
    cs_stretch_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !cs_stretch_model_start(&reader->model)) {
        cs_stretch_reader_free(reader);
        return NULL;
    }
    reader->filter = filter;
    return reader;
}

void cs_stretch_reader_free(cs_stretch_reader *reader) {
    if (reader) {
        cs_stretch_model_free(&reader->model);
        free(reader);
    }
}

bool cs_stretch_reader_finish(cs_stretch_reader *reader) {
    return !reader->filter || cs_count_filtered_sites(reader->filter, &reader->model);
}

bool cs_stretch_reader_has_threads(const cs_stretch_reader *reader) {
    return reader->has_threads;
}

size_t cs_stretch_reader_sites(const cs_stretch_reader *reader) {
    return reader->sites;
}

CS_INLINE uint64_t take_difference(cs_block *block) {
    return cs_unfold_sign(cs_take_noisy_number(block));
}

CS_INLINE uint64_t take_run(cs_stretch_reader *reader, cs_block *block) {
    uint64_t number = cs_take_number(block);
    reader->code = number & CS_CODE_MASK;
    return number >> CS_CODE_BITS;
}

static uint32_t step_to_site(cs_stretch_reader *reader, cs_block *block, uint64_t difference) {
    uint64_t site = reader->model.site + difference;
    block->malformed |= site >= CS_MAX_SITES;
    reader->sites = cs_max(reader->sites, site % CS_MAX_SITES + 1);
    return reader->model.site = site % CS_MAX_SITES;
}

static uint32_t take_site(cs_stretch_reader *reader, cs_block *block) {
    return step_to_site(reader, block, take_difference(block));
}

static cs_stretch *take_definition(cs_stretch_reader *reader, cs_block *block) {
    cs_stretch_model *model = &reader->model;
    cs_step steps[CS_LONGEST_STRETCH];
    uint64_t count = cs_take_number(block);
    uint64_t bases = CS_FIRST_BASE;
    uint32_t fetch_site = 0;
    block->malformed |= count == 0 || count > CS_LONGEST_STRETCH;
    for (size_t i = 0; i < count && !block->malformed; i++) {
        uint64_t head = cs_take_number(block);
        unsigned type = head & CS_CODE_MASK;
        bool is_fetch = type >= CACHESIM_FETCH && type <= CS_NEXT_LINE;
        uint64_t base = is_fetch ? CS_NO_BASE : cs_take_number(block);
        cs_step step = {base == CS_NO_BASE ? model->fetched : 0, fetch_site,
                        (uint16_t)(head >> CS_CODE_BITS), is_fetch ? CACHESIM_FETCH : (uint8_t)type,
                        (uint8_t)base};
        if (type == CS_NEXT_LINE) {
            step.site = step_to_site(reader, block, 1);
        } else if (type != CS_NEXT_FETCH) {
            step.offset += take_difference(block);
            step.site = base < CS_FIRST_BASE ? take_site(reader, block) : 0;
        }
        if (is_fetch) {
            fetch_site = step.site;
            model->fetched = step.offset + step.size;
        }
        block->malformed |= head >> CS_CODE_BITS > CS_MAX_REF_SIZE || base > bases ||
                            (is_fetch ? step.size - 1U >= CS_LONGEST_FETCH
                                      : type > CACHESIM_WRITE && type != CACHESIM_SYNC);
        bases += base == bases;
        steps[i] = step;
    }
    reader->sites = cs_max(reader->sites, 1);
    return block->malformed ? NULL
           : reader->filter ? cs_add_filtered_stretch(reader->filter, model, steps, count)
                            : cs_add_stretch(model, steps, count, 0);
}

static void give_sites(cs_step *steps, size_t count, size_t base, const uint32_t *sites) {
    for (cs_step *step = steps; step < steps + count; step++) {
        step->site = step->base == base ? *sites++ : step->site;
    }
}

static bool take_view(cs_stretch_reader *reader, cs_block *block, cs_stretch *stretch,
                      cs_base *base) {
    uint64_t view = cs_take_number(block);
    size_t own = (size_t)(base - stretch->bases) + CS_FIRST_BASE;
    if (view == base->views.count) {
        uint32_t sites[CS_LONGEST_STRETCH];
        size_t count = 0;
        for (size_t i = 0; i < stretch->step_count; i++) {
            if (stretch->steps[i].base == own) {
                sites[count++] = take_site(reader, block);
            }
        }
        (void)cs_add_view(&reader->model, base, sites, count);
    }
    if (view >= base->views.count) {
        return false;
    }
    cs_change_view(base, (uint32_t)view);
    give_sites(stretch->steps, stretch->step_count, own, base->views.items[view].sites);
    if (reader->filter) {
        cs_filtered_stretch *filtered = cs_room_after(stretch);
        give_sites(filtered->data, filtered->data_count, own, base->views.items[view].sites);
    }
    return true;
}

/* NULL at the end of the block, or if it is malformed. */
CS_INLINE cs_stretch *take_stretch(cs_stretch_reader *reader, cs_stretch_cursor *at,
                                   cs_block *block) {
    cs_stretch_model *model = &reader->model;
    while (CS_UNLIKELY(at->run == 0)) {
        unsigned code = reader->code;
        if (CS_LIKELY(code < CS_SUCCESSORS)) {
            model->ranks[at->path] = (uint8_t)code;
        } else if (code == CS_END_OF_STRETCHES) {
            reader->met_end = true;
            return NULL;
        } else if (code == CS_OTHER_THREAD) {
            uint64_t thread = cs_take_number(block);
            block->malformed |= thread >= CS_MAX_RECORDED_THREADS;
            model->thread = thread % CS_MAX_RECORDED_THREADS;
            reader->has_threads |= thread != 0;
            if (reader->filter) {
                cs_forget_recent_fetches(reader->filter);
            }
        } else if (code == CS_NEW_STRETCH) {
            cs_add_successor(model, at, take_definition(reader, block));
        } else {
            uint64_t number = cs_take_number(block);
            bool is_known = number > 0 && number < model->stretches.count;
            cs_add_successor(model, at, is_known ? model->stretches.items[number] : NULL);
        }
        at->run = take_run(reader, block) + (code != CS_OTHER_THREAD);
        if (CS_UNLIKELY(block->malformed)) {
            return NULL;
        }
    }
    at->run--;
    return cs_guess_stretch(model, at);
}

CS_INLINE uint64_t take_stack(cs_stretch_reader *reader, cs_stretch_cursor *at, cs_block *block) {
    if (CS_UNLIKELY(at->run-- == 0)) {
        block->malformed |= reader->code != CS_STRIDE;
        at->stack_user->stack_move = take_difference(block);
        at->run = take_run(reader, block);
    }
    at->stack_pointer = cs_guess_stack(at);
    at->stack_user = at->stretch;
    return at->stack_pointer;
}

CS_INLINE uint64_t take_base(cs_stretch_reader *reader, cs_stretch_cursor *at, cs_block *block,
                             cs_base *base) {
    uint64_t address;
    if (CS_LIKELY(at->run-- > 0)) {
        address = cs_guess_base(&reader->model, at, base);
    } else {
        unsigned code = reader->code % CS_OTHER_VIEW;
        if (CS_UNLIKELY(reader->code >= CS_OTHER_VIEW) &&
            !take_view(reader, block, at->stretch, base)) {
            block->malformed = true;
        }
        unsigned rule = code == CS_FOLLOW ? (unsigned)cs_take_number(block) : 0;
        address = cs_correct_base(&reader->model, at, base, code, rule, take_difference(block));
        at->run = take_run(reader, block);
    }
    cs_use_base(&reader->model, at, base, address);
    return address;
}

/* Another core reads the records. Where the two share no cache, as on many AMD processors, winning
 * each line back from it took three times as long as all the rest. These stores go past the caches.
 */
#ifdef __x86_64__
CS_INLINE void put_record(cs_ref *to, uint32_t *site_to, cs_ref ref, uint32_t site) {
    uint64_t rest = ref.thread | (uint64_t)ref.size << 32 | (uint64_t)ref.kind << 48;
    _mm_stream_si64((long long *)to, (long long)ref.address);
    _mm_stream_si64((long long *)to + 1, (long long)rest);
    _mm_stream_si32((int *)site_to, (int)site);
}

CS_INLINE void end_records(void) {
    _mm_sfence();
}
#else
CS_INLINE void put_record(cs_ref *to, uint32_t *site_to, cs_ref ref, uint32_t site) {
    *to = ref;
    *site_to = site;
}

CS_INLINE void end_records(void) {
}
#endif

/* Adds whole stretches while the buffer is sure to have room for one. False if there are no more.
 */
CS_INLINE bool decode_by(cs_stretch_reader *reader, cs_fetch_filter *filter, cs_block *block,
                         cs_record_buffer *buffer) {
    cs_stretch_cursor at = reader->model.at;
    cs_ref *refs = buffer->refs + buffer->count;
    uint32_t *sites = buffer->sites + buffer->count;
    const cs_ref *last = buffer->refs + buffer->capacity - ROOM;
    uint64_t bases[CS_FIRST_BASE + CS_LONGEST_STRETCH];
    bases[CS_NO_BASE] = 0;
    for (cs_stretch *stretch; refs <= last && (stretch = take_stretch(reader, &at, block));) {
        cs_enter_stretch(&at, stretch);
        if (stretch->uses_stack) {
            bases[CS_STACK_BASE] = take_stack(reader, &at, block);
        }
        uint64_t *value = bases + CS_FIRST_BASE;
        for (cs_base *base = stretch->bases, *end = stretch->bases_end; base != end; base++) {
            *value++ = take_base(reader, &at, block, base);
        }
        const cs_step *step = stretch->steps;
        const cs_step *end = (const cs_step *)(void *)stretch->bases;
        uint32_t thread = reader->model.thread;
        cs_filtered_stretch *own = cs_room_after(stretch);
        if (filter && cs_enters_lines(filter, own)) {
            own->uses[1]++;
            filter->by_thread[thread].fetches += own->dropped[1];
        } else if (filter) {
            own->uses[0]++;
            filter->by_thread[thread].fetches += own->dropped[0];
            filter->by_thread[thread].straddles += own->straddles;
            step = own->data;
            end = (const cs_step *)(void *)own->lines;
        }
        for (; step != end; step++) {
            put_record(refs++, sites++,
                       (cs_ref){bases[step->base] + step->offset, thread, step->size, step->kind},
                       step->site);
        }
    }
    end_records();
    reader->model.at = at;
    buffer->count = (size_t)(refs - buffer->refs);
    return refs > last;
}

static bool decode(cs_stretch_reader *reader, cs_block *block, cs_record_buffer *buffer) {
    return reader->filter ? decode_by(reader, reader->filter, block, buffer)
                          : decode_by(reader, NULL, block, buffer);
}

static void give_spare(cs_stretch_reader *reader, cs_record_buffer *buffer) {
    size_t first = reader->spare_given;
    size_t count = cs_min(reader->spare_count - first, buffer->capacity - buffer->count);
    memcpy(buffer->refs + buffer->count, reader->spare_refs + first, count * sizeof(cs_ref));
    memcpy(buffer->sites + buffer->count, reader->spare_sites + first, count * sizeof(uint32_t));
    reader->spare_given += count;
    buffer->count += count;
}

bool cs_decode_stretches(cs_stretch_reader *reader, cs_block *block, cs_record_buffer *buffer) {
    if (!reader->in_block) {
        reader->in_block = true;
        reader->met_end = false;
        reader->model.at.run = take_run(reader, block);
    }
    for (give_spare(reader, buffer); buffer->count < buffer->capacity; give_spare(reader, buffer)) {
        if (reader->met_end || block->malformed) {
            block->malformed |= block->at != block->end;
            return reader->in_block = false;
        }
        cs_record_buffer spare = {reader->spare_refs, reader->spare_sites, 0, (size_t)2 * ROOM};
        bool has_room = buffer->capacity - buffer->count >= ROOM;
        bool has_more = decode(reader, block, has_room ? buffer : &spare);
        block->malformed |= !has_more && !reader->met_end;
        reader->spare_count = spare.count;
        reader->spare_given = 0;
    }
    return true;
}
