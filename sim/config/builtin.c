#include "config/builtin.h"

#include "base/text_buffer.h"
#include "base/word_list.h"
#include "config/yaml_parser.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_LISTED = 64 };

const char *cs_builtin_name_in(const cs_builtin_file *file, const char *folder) {
    size_t length = strlen(folder);
    bool inside = strncmp(file->name, folder, length) == 0 && !strchr(file->name + length, '/');
    return inside ? file->name + length : NULL;
}

const cs_builtin_file *cs_builtin_find(const char *folder, const char *name) {
    size_t length = strlen(name);
    for (const cs_builtin_file *file = cs_builtin_files; file->name; file++) {
        const char *own = cs_builtin_name_in(file, folder);
        if (own && strncasecmp(own, name, length) == 0 && (!own[length] || own[length] == '.')) {
            return file;
        }
    }
    return NULL;
}

const cs_builtin_file *cs_builtin_config(const char *name) {
    const cs_builtin_file *file = cs_builtin_find("configs/", name);
    return file ? file : cs_builtin_find("configs/gpus/", name);
}

cs_node *cs_builtin_parse(const cs_builtin_file *file, cs_error *error) {
    return cs_document_parse_ours((const char *)file->bytes, cs_base_name(file->name), error);
}

static bool is_absent(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? S_ISDIR(status.st_mode) : errno == ENOENT;
}

static cs_node *fail_unknown(const char *name, cs_error *error) {
    const char *names[MAX_LISTED + 1] = {NULL};
    size_t count = 0;
    for (const cs_builtin_file *file = cs_builtin_files; file->name && count < MAX_LISTED; file++) {
        names[count] = cs_builtin_name_in(file, "configs/");
        names[count] = names[count] ? names[count] : cs_builtin_name_in(file, "configs/gpus/");
        count += names[count] != NULL;
    }
    cs_error_set(error, "%s: there is no such config file; the bundled ones are %s", name,
                 cs_list_words(names).text);
    return NULL;
}

cs_node *cs_config_find(const char *name, cs_kept_pipes *kept, cs_error *error) {
    if (!is_absent(name)) {
        return cs_document_read(name, kept, error);
    }
    const cs_builtin_file *file = cs_builtin_config(name);
    if (file) {
        return cs_builtin_parse(file, error);
    }
    cs_auto_text path = {0};
    cs_text_printf(&path, "%s/configs/%s", CS_DATA_FOLDER, name);
    return path.failed || is_absent(path.bytes) ? fail_unknown(name, error)
                                                : cs_document_read(path.bytes, kept, error);
}

bool cs_config_find_gpu(const char *name, cs_config *config, cs_error *error) {
    cs_node *root = cs_config_find(name, NULL, error);
    bool ok =
        root && cs_config_read(root, config, error) &&
        (config->gpu.present || CS_FAIL(error, "%s is not a GPU's config, as t4.yaml is", name));
    cs_node_free(root);
    return ok;
}
