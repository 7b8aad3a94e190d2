/* The calls that load modules and launch their kernels. */
#include "base/array.h"
#include "base/number.h"
#include "gpu/occupancy.h"
#include "record/cuda/session.h"

#include <stdio.h>

static uint32_t lack_memory(cuda_session *session) {
    gpu_give_up(&session->device, "out of memory");
    return CUDA_NO_MEMORY;
}

static void keep_sources(const ptx_module *module, cs_symbols *symbols) {
    for (const ptx_file *file = module->files; file < module->files + PTX_MAX_FILES; file++) {
        if (file->path && !file->is_system) {
            cs_add_source_text(symbols, file->name, file->path);
        }
    }
}

uint32_t cuda_load(cuda_session *session) {
    gpu_device *device = &session->device;
    cs_error error;
    cuda_module *loaded = calloc(1, sizeof *loaded);
    session->answer.values[0] = session->module_count;
    if (!loaded || !CS_APPEND(session->modules, session->module_count, loaded)) {
        free(loaded);
        return lack_memory(session);
    }
    ptx_module *module = loaded->program.module = ptx_parse(
        cs_text_string(&session->given), session->given.length, device->memory.top, &error);
    const char **names = module ? cuda_demangle(module) : NULL;
    if (module && !names) {
        return lack_memory(session);
    }
    if (!module || !gpu_program_load(device, &loaded->program, module, names, &error)) {
        gpu_give_up(device, "the program's device code cannot be run: %s", error.message);
        return CUDA_LAUNCH_FAILURE;
    }
    keep_sources(module, device->symbols);
    if (session->build.is_nvcc && !session->registers && module->function_count) {
        cuda_count_registers(session, &loaded->register_report);
    }
    return 0;
}

static cuda_module *module_asked(const cuda_session *session) {
    uint64_t index = session->question.values[0];
    return index < session->module_count ? session->modules[index] : NULL;
}

static gpu_kernel *kernel_asked(const cuda_session *session) {
    uint64_t index = session->question.values[0];
    return index < session->kernel_count ? &session->kernels[index] : NULL;
}

uint32_t cuda_find_kernel(cuda_session *session) {
    cuda_module *loaded = module_asked(session);
    const ptx_module *module = loaded ? loaded->program.module : NULL;
    for (size_t i = 0; module && i < module->function_count; i++) {
        ptx_function *function = &module->functions[i];
        if (!function->is_kernel || !function->code ||
            strcmp(function->name, cs_text_string(&session->given)) != 0) {
            continue;
        }
        gpu_kernel kernel;
        if (!gpu_kernel_prepare(&kernel, &loaded->program, function)) {
            return lack_memory(session);
        }
        kernel.registers = session->registers
                               ? (uint32_t)session->registers
                               : cuda_registers_in(&loaded->register_report, function->name);
        session->answer.values[0] = session->kernel_count;
        if (!CS_APPEND(session->kernels, session->kernel_count, kernel)) {
            return lack_memory(session);
        }
        session->answer.values[1] = true;
        for (size_t k = 0; k < function->signature.count; k++) {
            cs_text_append(&session->reply, (const char *)&function->signature.list[k],
                           sizeof(ptx_parameter));
        }
    }
    return 0;
}

uint32_t cuda_find_variable(cuda_session *session) {
    const cuda_module *loaded = module_asked(session);
    const ptx_module *module = loaded ? loaded->program.module : NULL;
    for (size_t i = 0; module && i < module->variable_count; i++) {
        const ptx_variable *variable = &module->variables[i];
        if (variable->space != CS_SHARED &&
            strcmp(variable->name, cs_text_string(&session->given)) == 0) {
            session->answer.values[0] = variable->address;
            session->answer.values[1] = variable->bytes;
        }
    }
    return 0;
}

static uint32_t most_threads(const gpu_kernel *kernel) {
    uint32_t bound = kernel->function->most_threads;
    return bound && bound < 1024 ? bound : 1024;
}

/* Gives the status, and the reason if that is not 0. */
static uint32_t judge(const cuda_session *session, const gpu_kernel *kernel,
                      const cs_launch *launch, uint64_t dynamic, cs_error *reason) {
    uint64_t threads = cs_volume(launch->block);
    if (!cs_launch_has_valid_shape(launch)) {
        if (!threads || !cs_volume(launch->grid)) {
            cs_error_set(reason, "no size may be 0. To round the blocks up, write "
                                 "(n + threads - 1) / threads");
        } else if (threads > 1024) {
            cs_error_set(reason, "a block may have 1,024 threads, and this has %s",
                         cs_show_count(threads).text);
        } else {
            cs_error_set(reason, "a grid may be 2147483647x65535x65535, and a block 64 deep");
        }
        return CUDA_INVALID_CONFIGURATION;
    }
    if (threads > most_threads(kernel)) {
        cs_error_set(reason, "its __launch_bounds__ allow %u threads", most_threads(kernel));
        return CUDA_INVALID_VALUE;
    }
    if (dynamic > kernel->most_dynamic_shared || kernel->static_shared > GPU_USUAL_SHARED) {
        cs_error_set(reason, "a block may have %s of shared memory, and this needs %s bytes",
                     cs_show_size(cs_min(kernel->static_shared, GPU_USUAL_SHARED) +
                                  kernel->most_dynamic_shared)
                         .text,
                     cs_show_count(kernel->static_shared + dynamic).text);
        return CUDA_INVALID_VALUE;
    }
    cs_occupancy fit = cs_occupancy_of(&session->config.gpu, launch);
    cs_error_set(reason, "one block needs more %s than an SM of the %s has",
                 cs_limit_names[fit.limit], session->config.gpu.name);
    return fit.blocks ? 0 : CUDA_OUT_OF_RESOURCES;
}

static cs_launch launch_of(const gpu_kernel *kernel, uint64_t dynamic) {
    cs_launch launch = {.grid = {1, 1, 1},
                        .block = {1, 1, 1},
                        .shared_bytes = kernel->static_shared + (uint32_t)dynamic,
                        .registers = kernel->registers};
    (void)snprintf(launch.name, sizeof launch.name, "%s", kernel->function->shown);
    return launch;
}

uint32_t cuda_launch(cuda_session *session) {
    const uint64_t *values = session->question.values;
    const gpu_kernel *kernel = kernel_asked(session);
    gpu_device *device = &session->device;
    if (!kernel || session->given.length != kernel->function->parameter_bytes || device->fault) {
        return device->fault ? device->fault : CUDA_INVALID_VALUE;
    }
    cs_launch launch = launch_of(kernel, values[7]);
    for (unsigned axis = 0; axis < 3; axis++) {
        launch.grid[axis] = (uint32_t)values[1 + axis];
        launch.block[axis] = (uint32_t)values[4 + axis];
    }
    cs_error reason;
    uint32_t status = judge(session, kernel, &launch, values[7], &reason);
    if (status) {
        session->has_unheeded_launch = true;
        return cuda_refuse(session, status,
                           "the launch of kernel %s, with grid %s and block %s, is invalid and "
                           "does not run: %s",
                           launch.name, cs_show_sides(launch.grid).text,
                           cs_show_sides(launch.block).text, reason.message);
    }
    session->launches++;
    gpu_run_launch(device, kernel, &launch, (uint8_t *)session->given.bytes);
    cs_text printed = device->printed;
    device->printed = session->reply;
    session->reply = printed;
    return 0;
}

uint32_t cuda_inspect(cuda_session *session) {
    const uint64_t *values = session->question.values;
    const gpu_kernel *kernel = kernel_asked(session);
    uint64_t *results = session->answer.values;
    if (!kernel) {
        return CUDA_INVALID_VALUE;
    }
    cs_launch launch = launch_of(kernel, values[2]);
    cs_error reason;
    launch.block[0] = (uint32_t)values[1];
    if (!judge(session, kernel, &launch, values[2], &reason)) {
        results[0] = cs_occupancy_of(&session->config.gpu, &launch).blocks;
    }
    results[1] = kernel->registers;
    results[2] = kernel->static_shared;
    results[3] = most_threads(kernel);
    results[4] = session->build.capability;
    return 0;
}

uint32_t cuda_allow_shared(cuda_session *session) {
    const cs_gpu_config *gpu = &session->config.gpu;
    gpu_kernel *kernel = kernel_asked(session);
    uint64_t bytes = session->question.values[1];
    if (!kernel || bytes > gpu->shared ||
        bytes + kernel->static_shared + gpu->shared_reserved > gpu->shared) {
        return cuda_refuse(session, CUDA_INVALID_VALUE,
                           "an SM of the %s has %s of shared memory; --gpu chooses another",
                           gpu->name, cs_show_size(gpu->shared).text);
    }
    kernel->most_dynamic_shared = (uint32_t)bytes;
    return 0;
}
