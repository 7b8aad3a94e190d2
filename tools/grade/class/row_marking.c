#include "grade/class/row_marking.h"

#include "base/file.h"
#include "grade/class/owners.h"
#include "grade/class/shares.h"
#include "grade/class/workers.h"
#include "grade/platforms/identity.h"
#include "grade/platforms/results.h"

#include <stdio.h>
#include <sys/statvfs.h>

typedef struct {
    const grade_class *all;
    const grade_staging *staging;
    grade_handin **handins; /* whose claims are wanted */
    grade_gradebook *book;
    cs_error *error;
    bool has_failed;
} marking;

/* A worker's reply is this, and then notes, matches and feedback, each with a zero byte after it.
 */
typedef struct {
    grade_scores scores;
    bool blames_assignment; /* and the notes say how */
} verdict;

static void list_handin(const marking *job, const grade_handin *handin,
                        grade_file_listing *listing) {
    *listing = (grade_file_listing){job->all->assignment, job->staging};
    if (handin) {
        grade_list_parts(listing, handin->parts.items, handin->parts.count);
    }
}

static void read_claim(void *context, size_t item, cs_text *reply) {
    const marking *job = context;
    grade_file_listing listing;
    list_handin(job, job->handins[item], &listing);
    grade_read_claim(&listing, reply);
    grade_file_listing_free(&listing);
}

static bool take_claim(void *context, size_t item, const cs_text *reply, const char *why) {
    grade_handin *handin = ((const marking *)context)->handins[item];
    (void)why;
    (void)snprintf(handin->claim, sizeof handin->claim, "%s", reply ? cs_text_string(reply) : "");
    return true;
}

void grade_read_claims(const grade_class *all, const grade_staging *staging,
                       grade_handins *handins) {
    const grade_assignment *assignment = all->assignment;
    CS_ARRAY(grade_handin *) wanted = {0};
    bool has_sheet = false;
    for (size_t i = 0; i < assignment->task_count; i++) {
        has_sheet |= !assignment->tasks[i].kind->runs_code;
    }
    for (size_t i = 0; has_sheet && i < handins->count; i++) {
        if (!grade_find_owner(assignment, all->roster, &handins->items[i]).id) {
            (void)CS_APPEND(wanted.items, wanted.count, &handins->items[i]);
        }
    }
    grade_share_out(&(grade_work){wanted.count, all->jobs, &(marking){all, staging, wanted.items},
                                  read_claim, take_claim});
    free(wanted.items);
}

/* With no roster, a sheet may give any of the ids that Gradescope has for its student. */
static void add_identities(const grade_row *row, cs_words *identities) {
    const grade_row *own = row->first ? row->first : row;
    cs_words_add(identities, own->id);
    if (!own->student && row->handin->source == GRADE_FROM_GRADESCOPE) {
        grade_add_address(own->id, identities);
        grade_add_number(row->handin->sender.aliases[GRADE_ID_NUMBER], identities);
    }
}

/* A compiler that finds the disk full fails just as it does on a student's mistake. */
static bool check_disk(const grade_assignment *assignment, cs_error *error) {
    enum { LEAST_FREE_BYTES = 4 << 20 };
    struct statvfs disk;
    return !assignment->runs_code || statvfs(cs_scratch_folder(), &disk) != 0 || !disk.f_blocks ||
           (uint64_t)disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES ||
           CS_FAIL(error, "%s has less than 4 MiB free; set TMPDIR", cs_scratch_folder());
}

static void withhold(const grade_assignment *assignment, grade_scores *scores) {
    scores->is_full = false;
    for (size_t i = 0; i < assignment->task_count; i++) {
        scores->is_withheld[i] = true;
    }
}

static grade_scores scores_of(const grade_results *results) {
    grade_scores scores = {results->score, .is_full = results->is_full};
    for (size_t i = 0; i < results->assignment->task_count; i++) {
        scores.tasks[i] = grade_task_score(results, &results->assignment->tasks[i]);
        scores.is_withheld[i] = results->is_withheld[i];
    }
    return scores;
}

static bool blames_assignment(const grade_assignment *assignment, const cs_error *error) {
    return error->code == CACHESIM_BAD_INPUT &&
           cs_starts_with(error->message, cs_string_of("%s:", assignment->root->origin).text);
}

static void add_string(cs_text *reply, const char *string) {
    cs_text_append(reply, string, strlen(string) + 1);
}

static void mark_row(void *context, size_t item, cs_text *reply) {
    const marking *job = context;
    const grade_class *all = job->all;
    const grade_row *row = &job->book->rows[item];
    grade_file_listing listing;
    list_handin(job, row->handin, &listing);
    listing.is_incomplete |= row->handin && row->handin->losses.length;
    grade_submission submission = {row->handin ? row->handin->parts.items->path : "",
                                   .hidden = all->hidden, .seconds = all->assignment->seconds,
                                   .wants_feedback = all->feedback, .listing = &listing};
    grade_results results = {0};
    cs_error error;
    add_identities(row, &submission.identities);
    bool ok = grade_mark_submission(all->assignment, &submission, &results, &error) &&
              (results.is_full || !row->handin || check_disk(all->assignment, &error));
    verdict told = {.blames_assignment = !ok && blames_assignment(all->assignment, &error)};
    ok ? (void)(told.scores = scores_of(&results)) : withhold(all->assignment, &told.scores);
    cs_text_append(reply, (const char *)&told, sizeof told);
    /* The notes of a row that has no score are its student's report too. */
    if (grade_is_marked(&(grade_row){.scores = told.scores})) {
        cs_text_add(&results.file_notes, cs_text_string(&results.troubles));
    }
    add_string(reply, !ok ? error.message : row->handin ? cs_text_string(&results.file_notes) : "");
    add_string(reply, cs_text_string(&results.matches));
    if (ok && all->feedback) {
        (all->as_json ? grade_write_json : grade_write_text)(&results, reply);
    }
    grade_results_free(&results);
    grade_file_listing_free(&listing);
    cs_words_free(&submission.identities);
}

static bool take_verdict(void *context, size_t item, const cs_text *reply, const char *why) {
    marking *job = context;
    grade_row *row = &job->book->rows[item];
    verdict told = {0};
    const char *notes = reply ? reply->bytes + sizeof told : why;
    if (reply) {
        const char *matches = strchr(notes, '\0') + 1;
        memcpy(&told, reply->bytes, sizeof told);
        grade_add_notes(&row->matches, matches);
        cs_text_add(&row->feedback, strchr(matches, '\0') + 1);
    }
    row->scores = told.scores;
    if (!reply || (row->may_have_handed_in && !row->handin)) {
        withhold(job->all->assignment, &row->scores);
    }
    grade_add_notes(&row->notes, row->handin ? cs_text_string(&row->handin->losses) : "");
    grade_add_notes(&row->notes, notes);
    if (told.blames_assignment) {
        job->has_failed = !CS_FAIL(job->error, "%s", notes);
    }
    return !job->has_failed;
}

bool grade_mark_rows(const grade_class *all, const grade_staging *staging, grade_gradebook *book,
                     cs_error *error) {
    marking job = {all, staging, .book = book, .error = error};
    size_t jobs = grade_room_for_jobs(all->assignment, cs_min(all->jobs, book->count));
    grade_share_out(&(grade_work){book->count, jobs, &job, mark_row, take_verdict});
    return !job.has_failed;
}
