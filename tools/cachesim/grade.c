/* The `grade` command. */
#include "base/file.h"
#include "base/temp_folder.h"
#include "base/thread_pool.h"
#include "cachesim/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "grade/assignment_warnings.h"
#include "grade/class/class.h"
#include "grade/class/import_files.h"
#include "grade/platforms/gradescope_bundle.h"
#include "grade/platforms/identity.h"
#include "grade/platforms/results.h"
#include "grade/sandbox/hidden_paths.h"
#include "grade/tasks/trace_coverage.h"

static const cli_option grade_options[] = {
    {"json", 0, NULL, "write JSON"},
    {"platform", 0, "NAME", "write for gradescope, prairielearn, autolab or vpl"},
    {"output", 'o', "FILE", "write here, not to standard output"},
    {"strict", 0, NULL, "exit with 1 unless the marks are full"},
    {"student", 0, "ID", "whose submission it is, for questions that are drawn"},
    {"class", 0, "FOLDER", "mark each submission in it, or in a zip, into a CSV gradebook"},
    {"roster", 0, "FILE", "with --class: the students, with their names"},
    {"gradebook", 0, "canvas|moodle|brightspace", "with --roster: write the file that it imports"},
    {"feedback", 0, "FOLDER", "with --class: write each student's report here"},
    {"jobs", 'j', "N", "with --class: how many at a time (default: one a processor)"},
    {"bundle", 0, "gradescope", "write the zip to upload (default: autograder.zip)"},
    {"uncontained", 0, NULL, "run programs even if the keys cannot be hidden from them"},
    {0},
};

enum { MOST_PIPED_BYTES = 32 << 20 };

typedef enum { ONE = 1, CLASS = 2, BUNDLE = 4, REVIEW = 8 } mode;

static bool check_usage(const cli_args *args, mode chosen, cs_error *error) {
    static const struct {
        const char *option;
        unsigned modes;
        const char *need;
    } rules[] = {{"json", ONE | CLASS, "a submission, or --class"},
                 {"strict", ONE | CLASS, "a submission, or --class"},
                 {"platform", ONE, "one submission"},
                 {"student", ONE, "one submission"},
                 {"roster", CLASS, "--class"},
                 {"gradebook", CLASS, "--class"},
                 {"feedback", CLASS, "--class"},
                 {"jobs", CLASS, "--class"}};
    if (args->operand_count != (chosen == ONE ? 2 : 1)) {
        return CS_FAIL(error, "name an assignment, and then one submission, --class FOLDER or "
                              "--bundle gradescope");
    }
    for (size_t i = 0; i < CS_COUNT_OF(rules); i++) {
        if (cli_has(args, rules[i].option) && !(rules[i].modes & chosen)) {
            return CS_FAIL(error, "--%s needs %s", rules[i].option, rules[i].need);
        }
    }
    if (cli_has(args, "gradebook") && !cli_has(args, "roster")) {
        return CS_FAIL(error, "--gradebook needs --roster; export one from the same system");
    }
    return cli_exclude(args, "class", "bundle", error) &&
           cli_exclude(args, "json", "gradebook", error) &&
           cli_exclude(args, "json", "platform", error);
}

typedef struct {
    const cli_args *args;
    const grade_assignment *assignment;
    const char *output; /* or NULL */
    grade_hidden_paths hidden;
    cs_text report;
    bool is_full;
} session;

/* Each task reads the submission anew, so a pipe's is marked from a copy. */
static bool copy_if_piped(grade_submission *submission, cs_temp_folder *temp, cs_error *error) {
    struct stat status;
    if (stat(submission->path, &status) != 0 || S_ISDIR(status.st_mode) ||
        (!S_ISFIFO(status.st_mode) && cs_descriptor_named(submission->path) < 0)) {
        return true;
    }
    cs_auto_text text = {0};
    return cs_text_read_file(&text, submission->path, MOST_PIPED_BYTES, error) &&
           cs_temp_folder_open(temp, error) &&
           (submission->path =
                cs_temp_folder_write(temp, "submission", text.bytes, text.length, error));
}

static bool mark_one(session *job, cs_error *error) {
    const cli_args *args = job->args;
    int platform = -1;
    if (!cli_choice(args, "platform", grade_platform_names, &platform, error)) {
        return false;
    }
    double seconds = job->assignment->seconds;
    grade_submission submission = {
        args->operands[1], .hidden = &job->hidden,
        .seconds = seconds > 0 || platform < 0 ? seconds : grade_platforms[platform].seconds,
        .is_watched = platform >= 0, .wants_feedback = true};
    grade_results results = {0};
    if (access(submission.path, F_OK) != 0) {
        cli_note("there is no %s", submission.path);
    }
    CS_WORDS_ADD(&submission.identities, cli_value(args, "student"));
    cs_temp_folder temp = {0};
    bool ok = grade_identify(platform, job->assignment, &submission, error) &&
              copy_if_piped(&submission, &temp, error) &&
              grade_mark_submission(job->assignment, &submission, &results, error);
    cs_temp_folder_close(&temp);
    if (ok) {
        (platform >= 0           ? grade_platforms[platform].write
         : cli_has(args, "json") ? grade_write_json
                                 : grade_write_text)(&results, &job->report);
    }
    if (ok && platform < 0) {
        cli_notes(&results.file_notes);
    }
    job->is_full = results.is_full;
    grade_results_free(&results);
    cs_words_free(&submission.identities);
    return ok;
}

/* Checks the assignment itself. Each command for lecturers starts with this. */
static bool review(session *job, cs_text *gaps, cs_error *error) {
    job->hidden.is_proven = grade_try_solution(job->assignment, &job->hidden, error);
    grade_warn_of_compilers(job->assignment, gaps);
    grade_warn_of_secret(job->assignment, gaps);
    grade_list_gaps(job->assignment, gaps);
    if (job->assignment->runs_code && !*job->assignment->solution.text) {
        cs_text_add(gaps, "there is no solution/ folder, so a faulty driver, build or pattern "
                          "would pass for a student's mistake\n");
    }
    return job->hidden.is_proven;
}

static bool describe(session *job, cs_error *error) {
    const grade_assignment *assignment = job->assignment;
    cs_auto_text gaps = {0};
    bool ok = review(job, &gaps, error);
    cs_text_printf(&job->report, "%s: %s point%s\n", assignment->name,
                   grade_show_points(assignment->points).text, assignment->points == 1 ? "" : "s");
    for (size_t i = 0; i < assignment->test_count; i++) {
        cs_text_printf(&job->report, "%6s  %s\n",
                       grade_show_points(assignment->tests[i].points).text,
                       assignment->tests[i].name);
    }
    if (*assignment->solution.text) {
        cs_text_printf(&job->report, "The solution earns full marks%s.\n",
                       assignment->is_personal ? " on all that is not drawn" : "");
    }
    cs_text_add(&job->report, cs_text_string(&gaps));
    return ok;
}

static bool review_aside(session *job, cs_error *error) {
    cs_text gaps = {0};
    bool ok = review(job, &gaps, error);
    cs_text_truncate(&gaps, ok ? gaps.length : 0);
    cli_notes(&gaps);
    return ok;
}

static bool mark_class(session *job, cs_error *error) {
    const cli_args *args = job->args;
    grade_roster roster = {0};
    const char *roster_path = cli_value(args, "roster");
    uint64_t jobs = cs_default_jobs();
    int system = -1;
    bool ok =
        cli_count(args, "jobs", 1, CS_MAX_JOBS, &jobs, error) &&
        cli_choice(args, "gradebook", grade_import_names, &system, error) &&
        (!roster_path || grade_read_roster(roster_path, &roster, error)) &&
        grade_check_import(system, &roster, roster_path, error) && review_aside(job, error) &&
        grade_mark_class(&(grade_class){job->assignment, &job->hidden, cli_value(args, "class"),
                                        job->output, cli_value(args, "feedback"), &roster, jobs,
                                        cli_has(args, "json"), system},
                         &job->report, &job->is_full, error);
    grade_roster_free(&roster);
    return ok;
}

static bool make_bundle(session *job, cs_error *error) {
    const char *path = job->output;
    int index;
    bool ok =
        cli_choice(job->args, "bundle", (const char *const[]){"gradescope", NULL}, &index, error) &&
        review_aside(job, error) && grade_write_bundle(job->assignment, path, error);
    if (ok) {
        cs_text warnings = {0};
        grade_warn_of_packages(job->assignment, &warnings);
        cli_notes(&warnings);
        cli_note("wrote %s; upload it to Gradescope, and set the autograder's points to %s", path,
                 grade_show_points(job->assignment->points).text);
    }
    return ok;
}

static bool hide_paths(session *job, mode chosen, cs_error *error) {
    const char *feedback = cli_value(job->args, "feedback");
    if (feedback && !cli_make_folder(feedback, 0700, error)) {
        return false;
    }
    job->hidden.is_lenient = cli_has(job->args, "uncontained") || chosen & (BUNDLE | REVIEW);
    grade_keep_secret(&job->hidden, cli_value(job->args, "class"));
    grade_keep_secret(&job->hidden, feedback);
    return grade_find_hidden_paths(&job->hidden, job->assignment, cli_value(job->args, "output"),
                                   error);
}

/* Whether marking would read the file, which lies in one of the folders that it is given. */
static bool is_marked_from(const session *job, const char *path) {
    const grade_assignment *assignment = job->assignment;
    const char *class = cli_value(job->args, "class");
    const char *work = job->args->operand_count > 1 ? job->args->operands[1] : class;
    const char *name = cs_base_name(path);
    bool is_named = false;
    for (const grade_task *task = assignment->tasks;
         task < assignment->tasks + assignment->task_count; task++) {
        is_named |= cs_words_have(&task->files, name) || cs_words_have(&task->also, name) ||
                    cs_words_have(&task->provided, name);
    }
    bool is_gradebook = cs_ends_with(name, ".csv") || cs_ends_with(name, ".json");
    return (is_named && (grade_lies_in(path, assignment->folder.text) ||
                         (work && grade_lies_in(path, work)))) ||
           (class && !is_gradebook && grade_lies_in(path, class));
}

static bool check_output(const session *job, cs_error *error) {
    const char *path = job->output;
    return !path || ((!is_marked_from(job, path) || cli_check_apart(path, path, error)) &&
                     cli_check_output(job->args, path, CLI_OTHER_FILE, error));
}

static int run(const cli_args *args, cs_text *out, cs_error *error) {
    mode chosen = cli_has(args, "class")    ? CLASS
                  : cli_has(args, "bundle") ? BUNDLE
                  : args->operand_count > 1 ? ONE
                                            : REVIEW;
    grade_assignment *assignment =
        check_usage(args, chosen, error) ? grade_load(args->operands[0], error) : NULL;
    const char *output = cli_value(args, "output");
    session job = {args, assignment, output || chosen != BUNDLE ? output : "autograder.zip"};
    bool ok = assignment && hide_paths(&job, chosen, error) && check_output(&job, error) &&
              (chosen == ONE      ? mark_one
               : chosen == CLASS  ? mark_class
               : chosen == BUNDLE ? make_bundle
                                  : describe)(&job, error);
    if (ok && chosen & (ONE | REVIEW) && output) {
        ok = cli_write_file(output, &job.report, error);
        cs_text_free(&job.report);
    }
    *out = job.report;
    cs_words_free(&job.hidden.secrets);
    grade_assignment_free(assignment);
    return !ok ? CLI_FAILED : cli_has(args, "strict") && !job.is_full ? CLI_NO : CLI_DONE;
}

const cli_command cli_grade_command = {
    .name = "grade",
    .usage = "grade [OPTION...] ASSIGNMENT [SUBMISSION | --class FOLDER | --bundle gradescope]",
    .summary = "Mark answers, simulators and kernels; alone, check the assignment",
    .examples =
        "  cachesim grade lab/assignment.yaml\n"
        "  cachesim grade lab/assignment.yaml submissions/ada\n"
        "  cachesim grade lab/assignment.yaml --class submissions -o marks.csv\n"
        "  cachesim grade lab --class submissions.zip --roster class.csv --gradebook canvas\n"
        "  cachesim grade lab/assignment.yaml --bundle gradescope\n",
    .options = {grade_options},
    .run = run,
};
