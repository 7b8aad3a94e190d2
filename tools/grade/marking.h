/* Marking one submission. */
#pragma once

#include "base/span.h"
#include "grade/quiz/answer_sheet.h"
#include "grade/submission/listing.h"

enum { GRADE_MOST_LISTED = 10 };

typedef cs_random grade_stamp;

typedef struct {
    const char *path;    /* a folder, an archive, or the one file asked for; it may be missing */
    cs_words identities; /* the ids that its student is known by, the usual one first */
    const grade_hidden_paths *hidden;
    double seconds;  /* for all of it; 0 for no limit */
    bool is_watched; /* the student may see our errors */
    bool wants_feedback;
    const grade_file_listing *listing; /* or NULL for that of the path */
} grade_submission;

struct grade_mark {
    double share; /* of its test's points */
    double score;
    cs_text feedback;
    bool has_value;
    uint64_t value;    /* for a leaderboard */
    bool is_suspect;   /* it failed in a way that a faulty assignment would cause too */
    bool has_obstacle; /* its feedback says why its whole task could not be marked */
};

/* Start it as {0}. */
typedef struct {
    const grade_assignment *assignment;
    grade_mark marks[GRADE_MOST_TESTS];
    double score;
    bool is_full;
    bool is_gradable; /* some task was there, and could be built */
    cs_text remarks;
    cs_text file_notes;                 /* what a person should look into: a line each */
    cs_text troubles;                   /* how its programs failed, for the lecturer alone */
    cs_text matches;                    /* how files were found, where that leaves no doubt */
    bool is_withheld[GRADE_MOST_TASKS]; /* the task's score may not be the student's doing */
} grade_results;

/* One task of a submission, while it is being marked. */
struct grade_attempt {
    const grade_task *task;
    const grade_submission *submission;
    const grade_file_listing *listing;
    grade_file_listing own_listing;            /* if the submission has none */
    cs_span folder;                            /* of the work, in the listing */
    CS_ARRAY(const grade_listed_file *) found; /* for each of the task's files */
    cs_text obstacle;                          /* why none of its tests can be marked */
    bool is_suspect, is_explained;
    bool has_rival;                /* a second version, which was not marked */
    bool is_withheld, is_doubtful; /* its score is no verdict; or is one only if it is full */
    cs_text *remarks, *file_notes, *matches, *troubles; /* all but the first may be NULL */
    grade_answers answers;
    const char *student;
    bool is_anothers, has_answer; /* the sheet */
    grade_stamp stamp;
    grade_sandbox sandbox;
    unsigned shrunk; /* traces */
};

/* False only for a fault that is not the student's. Free the results even then. */
bool grade_mark_submission(const grade_assignment *assignment, const grade_submission *submission,
                           grade_results *results, cs_error *error);
void grade_results_free(grade_results *results);

/* Fails unless the assignment's own solution, if it has one, earns full marks. */
bool grade_try_solution(const grade_assignment *assignment, const grade_hidden_paths *hidden,
                        cs_error *error);

double grade_task_score(const grade_results *results, const grade_task *task);

/* Tells the student, and the lecturer, of something that a person should look into. */
void grade_report(grade_attempt *attempt, const char *format, ...) CS_PRINTF(2, 3);

/* The same for what is routine, such as a file that was found in an archive. */
void grade_report_match(grade_attempt *attempt, const char *format, ...) CS_PRINTF(2, 3);

/* Tells only the lecturer, since the case may be hidden: a limit or a pattern may be too strict. */
void grade_report_trouble(grade_attempt *attempt, const char *trouble);

void grade_end_attempt(grade_attempt *attempt);
