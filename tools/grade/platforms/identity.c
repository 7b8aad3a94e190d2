#include "grade/platforms/identity.h"

#include "cli/console.h"
#include "grade/platforms/results.h"

#include <unistd.h>

void grade_add_address(const char *address, cs_words *ids) {
    if (address && *address) {
        cs_words_add(ids, address);
        cs_words_printf(ids, "%.*s", (int)strcspn(address, "@"), address);
    }
}

void grade_add_number(const char *number, cs_words *ids) {
    CS_WORDS_ADD(ids, number && *number && !strchr(number, '@') ? number : NULL);
}

static void add_user(const json_t *user, const char *address_key, const char *number_key,
                     cs_words *ids) {
    const char *number = json_string_value(json_object_get(user, number_key));
    grade_add_address(json_string_value(json_object_get(user, address_key)), ids);
    grade_add_number(number, ids);
}

/* On the platform it is always under `top`, where no student's file can be. In a trial elsewhere,
 * it is beside the submission's folder. */
static grade_path find_beside(const char *submission, const char *top, const char *name) {
    grade_path path = grade_join(top, name);
    grade_path folder =
        grade_is_folder(submission) ? grade_join("", submission) : grade_folder_of(submission);
    return access(path.text, F_OK) == 0 ? path
                                        : grade_join(grade_join(folder.text, "..").text, name);
}

/* These files have a student's own words in them too. */
static json_t *load(grade_path path) {
    return json_load_file(path.text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
}

static grade_path find_metadata(const char *submission) {
    return find_beside(submission, "/autograder", "submission_metadata.json");
}

static void ask_gradescope(const char *submission, cs_words *ids) {
    json_auto_t *metadata = load(find_metadata(submission));
    const json_t *users = json_object_get(metadata, "users");
    for (size_t i = 0; i < json_array_size(users); i++) {
        add_user(json_array_get(users, i), "email", "sid", ids);
    }
}

/* Gradescope needs no setting up to name a student, so work that it gives to nobody is a trial. */
static bool is_gradescope_trial(const char *submission) {
    grade_path path = find_metadata(submission);
    json_auto_t *metadata = load(path);
    const json_t *users = json_object_get(metadata, "users");
    return access(path.text, F_OK) != 0 || (json_is_array(users) && !json_array_size(users));
}

/* A question's server.py has the user in its options, but a grader gets only what is copied from
 * there to the params. */
static void ask_prairielearn(const char *submission, cs_words *ids) {
    json_auto_t *data = load(find_beside(submission, "/grade", "data/data.json"));
    const json_t *params = json_object_get(data, "params");
    const json_t *members = json_object_get(json_object_get(params, "group"), "members");
    add_user(json_object_get(params, "user"), "uid", "uin", ids);
    for (size_t i = 0; i < json_array_size(members); i++) {
        add_user(json_array_get(members, i), "uid", "uin", ids);
    }
}

/* Not from a file, which a handin that is unpacked beside it could replace. */
static void ask_autolab(const char *submission, cs_words *ids) {
    (void)submission;
    const char *all = getenv("AUTOLAB_EMAILS");
    cs_auto_words addresses = {0};
    cs_words_split(&addresses, all ? all : "", " \n");
    for (size_t i = 0; i < addresses.count; i++) {
        grade_add_address(addresses.words[i], ids);
    }
    ids->failed |= addresses.failed;
}

static void ask_vpl(const char *submission, cs_words *ids) {
    (void)submission;
    grade_add_address(getenv("MOODLE_USER_EMAIL"), ids);
}

/* In the order of grade_platform_names. */
static const struct {
    void (*ask)(const char *submission, cs_words *ids);
    const char *lack;
} sources[] = {{ask_gradescope, "/autograder/submission_metadata.json cannot be read"},
               {ask_prairielearn,
                "/grade/data/data.json names no user; let the course's questions receive "
                "user data, and in server.py copy 'user' and 'group' from the options to "
                "the params"},
               {ask_autolab, "AUTOLAB_EMAILS is not set; send the student's address with the hook "
                             "autogradeInputFiles, and export it from the Makefile"},
               {ask_vpl, "MOODLE_USER_EMAIL is not set; take it from vpl_environment.sh"}};

bool grade_identify(int platform, const grade_assignment *assignment, grade_submission *submission,
                    cs_error *error) {
    cs_words *ids = &submission->identities;
    if (platform >= 0 && !ids->count) {
        sources[platform].ask(submission->path, ids);
    }
    if (ids->failed) {
        return CS_OUT_OF_MEMORY(error);
    }
    if (platform < 0 || ids->count || !assignment->is_personal) {
        return true;
    }
    if (sources[platform].ask == ask_gradescope && is_gradescope_trial(submission->path)) {
        cli_note("no submission_metadata.json names a student, so this is a trial, and the sheet "
                 "itself says whose it is");
        return true;
    }
    return CS_FAIL(error,
                   "%s draws questions for each student, but the platform does not say who handed "
                   "this in: %s. See PLATFORMS in 'man cachesim-grade', or give --student ID",
                   assignment->path, sources[platform].lack);
}
