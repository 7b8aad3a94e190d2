#include "record/bundled_files.h"

/* Those listed as `bundled` in build.am. */
extern const cs_builtin_file recorder_files[];

static const char folder[] = "traces/kernels/";

/* As "pthread/sum"; empty for a file that is no kernel. */
static cs_string name_of(const cs_builtin_file *file) {
    if (!cs_starts_with(file->name, folder) || cs_ends_with(file->name, ".h")) {
        return (cs_string){{0}};
    }
    const char *name = file->name + strlen(folder);
    return cs_excerpt_of(name, strcspn(name, "."));
}

const cs_builtin_file *kernel_find(const char *name, cs_error *error) {
    const cs_builtin_file *found = NULL;
    for (const cs_builtin_file *file = recorder_files; file->name; file++) {
        cs_string own = name_of(file);
        if (!*own.text ||
            (strcmp(own.text, name) != 0 && strcmp(strchr(own.text, '/') + 1, name) != 0)) {
            continue;
        }
        if (found) {
            cs_error_set(error, "two kernels are called %s; say %s or %s", name,
                         name_of(found).text, own.text);
            return NULL;
        }
        found = file;
    }
    if (!found) {
        cs_error_set(
            error,
            "%s: there is no such file, program or bundled kernel; see 'cachesim record --list'",
            cs_excerpt_string(name).text);
    }
    return found;
}

void kernels_list(cs_text *out) {
    for (const cs_builtin_file *file = recorder_files; file->name; file++) {
        cs_string name = name_of(file);
        const char *comment = (const char *)file->bytes + strspn((const char *)file->bytes, "/* ");
        int length = (int)strcspn(comment, "\n");
        while (length > 0 && strchr("*/ ", comment[length - 1])) {
            length--;
        }
        if (*name.text) {
            cs_text_printf(out, "%-24s%.*s\n", name.text, length, comment);
        }
    }
}

const char *record_unpack(cs_temp_folder *temp, const char *bundled, cs_error *error) {
    for (const cs_builtin_file *file = recorder_files; file->name; file++) {
        if (strcmp(file->name, bundled) == 0) {
            return cs_temp_folder_write(temp, strrchr(bundled, '/') + 1, file->bytes, file->length,
                                        error);
        }
    }
    cs_error_set(error, "this cachesim was built without %s", bundled);
    return NULL;
}

bool record_unpack_folder(cs_temp_folder *temp, const char *within, cs_words *names,
                          cs_error *error) {
    for (const cs_builtin_file *file = recorder_files; file->name; file++) {
        if (!cs_starts_with(file->name, within)) {
            continue;
        }
        if (!record_unpack(temp, file->name, error)) {
            return false;
        }
        if (names) {
            cs_words_add(names, cs_base_name(file->name));
        }
    }
    return true;
}

uint64_t record_hash_folder(const char *within) {
    uint64_t hash = 0;
    for (const cs_builtin_file *file = recorder_files; file->name; file++) {
        if (cs_starts_with(file->name, within)) {
            hash = cs_hash_on(hash, cs_hash_bytes((const char *)file->bytes, file->length));
        }
    }
    return hash;
}
