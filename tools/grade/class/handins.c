#include "grade/class/handins.h"

#include "grade/class/gradescope_export.h"
#include "grade/submission/file_names.h"

#include <stdio.h>

typedef struct {
    const grade_download *download;
    const grade_assignment *assignment;
    const grade_roster *roster;
    grade_handins *handins;
    cs_words claimed; /* the entries that Gradescope has named a student for */
} gathering;

static grade_handin *handin_with(const gathering *job, uint64_t key, cs_error *error) {
    grade_handins *all = job->handins;
    for (size_t i = all->count; i-- > 0;) {
        if (all->items[i].key == key) {
            return &all->items[i];
        }
    }
    bool ok =
        (all->count < GRADE_MOST_STUDENTS ||
         CS_FAIL(error, "%s: there are more than the limit of 10,000 submissions",
                 job->download->name)) &&
        (CS_APPEND(all->items, all->count, (grade_handin){.key = key}) || CS_OUT_OF_MEMORY(error));
    return ok ? &all->items[all->count - 1] : NULL;
}

/* `like` has all but the path and the name. */
static bool add_part(const gathering *job, grade_handin *handin, const char *entry,
                     const char *name, grade_part like, cs_error *error) {
    like.path = strdup(grade_join(job->download->folder.text, entry).text);
    like.name = strdup(name);
    grade_tell_losses(job->download, entry, &handin->losses);
    if (like.path && like.name && CS_APPEND(handin->parts.items, handin->parts.count, like)) {
        return true;
    }
    free(like.path);
    free(like.name);
    return CS_OUT_OF_MEMORY(error);
}

static bool add_submitter(void *context, const char *entry, const grade_student *student,
                          cs_error *error) {
    gathering *job = context;
    const char *email = student->aliases[GRADE_EMAIL];
    if (!cs_words_have(&job->download->entries, entry)) {
        return true;
    }
    cs_words_add(&job->claimed, entry);
    grade_handin *handin = handin_with(job, GRADE_SEED(entry, email, student->name).state, error);
    if (!handin || handin->parts.count) {
        return handin;
    }
    cs_error ignored;
    handin->source = GRADE_FROM_GRADESCOPE;
    handin->sender = *student;
    (void)snprintf(handin->label, sizeof handin->label, "%s",
                   grade_check_id(email, &ignored) ? email : entry);
    return add_part(job, handin, entry, "", (grade_part){.is_nameless = true}, error);
}

static void copy_span(char *to, size_t room, cs_span from) {
    (void)snprintf(to, room, "%.*s", CS_SPAN_ARGUMENTS(from));
}

static bool add_upload(const gathering *job, const char *entry, const grade_download_name *name,
                       cs_error *error) {
    cs_string number = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(name->number));
    cs_string person = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(name->person));
    grade_handin *handin = handin_with(
        job,
        cs_hash_on(GRADE_SEED(person.text).state, cs_hash_bytes(number.text, strlen(number.text))),
        error);
    if (!handin) {
        return false;
    }
    grade_student *sender = &handin->sender;
    bool is_canvas = name->source == GRADE_FROM_CANVAS;
    if (!handin->parts.count) {
        handin->source = name->source;
        copy_span(handin->label, sizeof handin->label, is_canvas ? name->number : name->prefix);
        copy_span(sender->name, sizeof sender->name, name->person);
    }
    if (name->source != GRADE_FROM_BRIGHTSPACE) {
        copy_span(sender->aliases[is_canvas ? GRADE_CANVAS_ID : GRADE_PARTICIPANT],
                  sizeof *sender->aliases, name->number);
    }
    handin->is_late |= name->is_late;
    return add_part(job, handin, entry, name->file,
                    (grade_part){.time = name->time, .is_upload = !*name->file}, error);
}

/* hw_1_20240001_answers.txt has the form of Canvas's names, but not its sense. */
static bool is_really_canvas(const grade_roster *roster, const grade_download_name *name) {
    enum { LEAST_DIGITS = 3 };
    cs_string number = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(name->number));
    cs_string prefix = cs_string_of("%.*s", CS_SPAN_ARGUMENTS(name->prefix));
    bool names_another = false;
    for (size_t i = 0; i < roster->count; i++) {
        if (strcmp(roster->students[i].aliases[GRADE_CANVAS_ID], number.text) == 0) {
            return true;
        }
    }
    for (size_t i = 0; i < roster->count; i++) {
        const char *id = roster->students[i].id;
        names_another |=
            !grade_is_same_id(id, number.text) && grade_has_piece(prefix.text, id, strlen(id));
    }
    return !names_another && strlen(number.text) >= LEAST_DIGITS;
}

static bool add_entry(const gathering *job, const char *entry, cs_error *error) {
    bool is_folder = grade_is_folder(grade_join(job->download->folder.text, entry).text);
    cs_string stem =
        cs_string_of("%.*s", (int)(is_folder ? strlen(entry) : grade_stem_length(entry)), entry);
    grade_download_name name = grade_read_download_name(entry);
    if (name.source && !grade_student_with_id(job->roster, stem.text) &&
        (name.source != GRADE_FROM_CANVAS || is_really_canvas(job->roster, &name))) {
        return add_upload(job, entry, &name, error);
    }
    grade_handin *handin = handin_with(job, GRADE_SEED(stem.text).state, error);
    if (handin && !handin->parts.count) {
        copy_span(handin->label, sizeof handin->label, cs_span_of(stem.text));
    }
    return handin && add_part(job, handin, entry, entry, (grade_part){.is_nameless = true}, error);
}

/* A name is left alone if it is asked for as it is, or if another upload would share it. */
static void restore_names(const grade_assignment *assignment, grade_handin *handin) {
    grade_part *parts = handin->parts.items;
    cs_auto_words restored = {0};
    for (size_t i = 0; i < handin->parts.count; i++) {
        cs_words_add(&restored, grade_is_named(assignment, parts[i].name)
                                    ? parts[i].name
                                    : grade_without_canvas_suffix(parts[i].name).text);
    }
    for (size_t i = 0; i < restored.count && !restored.failed; i++) {
        size_t sharers = 0;
        for (size_t j = 0; j < restored.count; j++) {
            sharers += strcmp(restored.words[i], restored.words[j]) == 0;
        }
        if (sharers == 1) {
            memcpy(parts[i].name, restored.words[i], strlen(restored.words[i]) + 1);
        }
    }
}

static bool has_brightspace_entry(const cs_words *entries) {
    bool has_one = false;
    for (size_t i = 0; !has_one && i < entries->count; i++) {
        has_one = grade_read_download_name(entries->words[i]).source == GRADE_FROM_BRIGHTSPACE;
    }
    return has_one;
}

bool grade_gather_handins(const grade_download *download, const grade_assignment *assignment,
                          const grade_roster *roster, grade_handins *handins, cs_error *error) {
    const cs_words *entries = &download->entries;
    gathering job = {download, assignment, roster, handins};
    bool ok =
        !cs_words_have(entries, GRADE_GRADESCOPE_METADATA) ||
        grade_read_submitters(grade_join(download->folder.text, GRADE_GRADESCOPE_METADATA).text,
                              grade_join(download->name, GRADE_GRADESCOPE_METADATA).text,
                              add_submitter, &job, error);
    cs_words_add(&job.claimed, GRADE_GRADESCOPE_METADATA);
    if (cs_words_have(entries, "index.html") && has_brightspace_entry(entries)) {
        cs_words_add(&job.claimed, "index.html");
    }
    for (size_t i = 0; ok && i < entries->count; i++) {
        ok = cs_words_have(&job.claimed, entries->words[i]) ||
             add_entry(&job, entries->words[i], error);
    }
    for (size_t i = 0; ok && i < handins->count; i++) {
        grade_handin *handin = &handins->items[i];
        handin->sender.name_key =
            grade_name_key(handin->source ? handin->sender.name : handin->label);
        if (handin->source == GRADE_FROM_CANVAS) {
            restore_names(assignment, handin);
        } else if (handin->source == GRADE_FROM_LECTURER && handin->parts.count == 1) {
            *handin->parts.items->name = '\0';
        }
    }
    cs_words_free(&job.claimed);
    return ok;
}

void grade_handins_free(grade_handins *handins) {
    for (size_t i = 0; i < handins->count; i++) {
        grade_handin *handin = &handins->items[i];
        for (size_t j = 0; j < handin->parts.count; j++) {
            free(handin->parts.items[j].path);
            free(handin->parts.items[j].name);
        }
        free(handin->parts.items);
        cs_text_free(&handin->losses);
    }
    free(handins->items);
}
