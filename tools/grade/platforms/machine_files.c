#include "grade/platforms/machine_files.h"

#include "cli/inputs.h"
#include "config/builtin.h"
#include "config/yaml_parser.h"

#include <unistd.h>

typedef struct {
    const grade_assignment *assignment;
    cs_words *names;
    cs_error *error;
} listing;

static bool is_file(const char *path) {
    return access(path, F_OK) == 0 && !grade_is_folder(path);
}

/* Without . and .., or empty if it leaves its folder on the way. */
static grade_path simplify(const char *name) {
    grade_path rest = grade_join("", name);
    grade_path simple = {""};
    for (char *at = rest.text, *part; (part = strsep(&at, "/"));) {
        char *slash = strrchr(simple.text, '/');
        if (strcmp(part, "..") != 0) {
            simple = *part && strcmp(part, ".") != 0 ? grade_join(simple.text, part) : simple;
        } else if (*simple.text) {
            *(slash ? slash : simple.text) = '\0';
        } else {
            break;
        }
    }
    return simple;
}

/* The name within our folder of the file that lies beside the one that names it, or empty. */
static grade_path own_name(const listing *job, const char *namer, const char *text) {
    const grade_assignment *assignment = job->assignment;
    grade_path name = simplify(grade_join(grade_folder_of(namer).text, text).text);
    bool is_ours = *text != '/' && !assignment->is_piped &&
                   is_file(grade_join(assignment->folder.text, name.text).text);
    return is_ours ? name : (grade_path){""};
}

static bool refuse(const listing *job, const cs_node *node) {
    return CS_BLAME(node, job->error,
                    "a bundle cannot hold '%s'; put it in the assignment's folder, with a suffix "
                    "such as .yaml, and name it from the file that uses it",
                    cs_excerpt_string(node->text).text);
}

/* `config` is the file that names it; empty for the assignment. */
static bool add_protocol(const listing *job, const cs_node *node, const char *config) {
    if (!node || (!strchr(node->text, '.') && !strchr(node->text, '/') &&
                  (cs_builtin_find("configs/protocols/", node->text) ||
                   cs_word_index(node->text, (const char *const[]){"none", "invalidate", "update",
                                                                   NULL}) >= 0))) {
        return true;
    }
    grade_path name = own_name(job, config, node->text);
    cs_words_add(job->names, name.text);
    return (*name.text && (*config || strchr(node->text, '.'))) || refuse(job, node);
}

static bool add_config(const listing *job, const cs_node *node) {
    grade_path name = own_name(job, "", node->text);
    if (!*name.text || !strchr(node->text, '.')) {
        return cs_builtin_config(node->text) || refuse(job, node);
    }
    cs_words_add(job->names, name.text);
    cs_node *root = cs_document_read(grade_join(job->assignment->folder.text, name.text).text,
                                     cli_kept_pipes(), job->error);
    bool ok = root &&
              add_protocol(job, cs_node_get(cs_node_get(root, "coherence"), "protocol"), name.text);
    cs_node_free(root);
    return ok;
}

static bool add_machine(const listing *job, const cs_node *holder) {
    const cs_node *machine = cs_node_get(holder, "machine");
    const cs_node *config = machine && *machine->text ? machine : cs_node_get(machine, "config");
    return (!config || add_config(job, config)) &&
           add_protocol(job, cs_node_get(machine, "protocol"), "") &&
           add_protocol(job, cs_node_get(machine, "coherence.protocol"), "");
}

bool grade_list_machine_files(const grade_assignment *assignment, cs_words *names,
                              cs_error *error) {
    listing job = {assignment, names, error};
    bool ok = true;
    for (size_t i = 0; ok && i < assignment->task_count; i++) {
        ok = add_machine(&job, assignment->tasks[i].node);
    }
    for (size_t i = 0; ok && i < assignment->test_count; i++) {
        ok = add_machine(&job, assignment->tests[i].node);
    }
    return ok && (!names->failed || CS_OUT_OF_MEMORY(error));
}
