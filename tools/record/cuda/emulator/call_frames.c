/* Frames. A function's parameters and local variables are in each lane's stack. */
#include "base/array.h"
#include "record/cuda/emulator/warp.h"

enum { MOST_DEPTH = 1024, FRAME_ALIGNMENT = 16, MOST_REGISTER_BYTES = 1 << 26 };

static bool reserve_stack(gpu_warp *warp, uint32_t top) {
    if (warp->stack && top <= warp->stack_bytes) {
        return true;
    }
    uint32_t bytes = 2 * top + FRAME_ALIGNMENT;
    uint8_t *stack = calloc(CS_LANES, bytes);
    if (!stack) {
        return false;
    }
    for (unsigned lane = 0; warp->stack && lane < CS_LANES; lane++) {
        memcpy(stack + (size_t)lane * bytes, gpu_lane_stack(warp, lane), warp->stack_bytes);
    }
    free(warp->stack);
    warp->stack = stack;
    warp->stack_bytes = bytes;
    return true;
}

static uint32_t top_of(const gpu_frame *frame) {
    return (frame->base + frame->function->frame_bytes + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT *
           FRAME_ALIGNMENT;
}

static void resume(gpu_warp *warp) {
    const gpu_frame *frame = gpu_top_frame(warp);
    warp->banks[PTX_REGISTERS] = warp->registers + frame->registers;
    warp->stack_top = top_of(frame);
    gpu_broadcast(warp, PTX_FRAME, frame->base);
}

static void pass(const gpu_warp *warp, uint32_t lanes, uint32_t to_base, ptx_parameter to,
                 uint32_t from_base, ptx_parameter from) {
    CS_EACH_LANE(lane, lanes) {
        uint8_t *stack = gpu_lane_stack(warp, lane);
        memcpy(stack + to_base + to.offset, stack + from_base + from.offset,
               cs_min(to.bytes, from.bytes));
    }
}

bool gpu_enter(gpu_warp *warp, ptx_function *function, const ptx_instruction *call,
               uint32_t lanes) {
    uint32_t base = call ? warp->stack_top : 0;
    size_t registers =
        call ? gpu_top_frame(warp)->registers + gpu_top_frame(warp)->function->register_bytes : 0;
    uint32_t top = base + function->frame_bytes + FRAME_ALIGNMENT;
    if (call &&
        (warp->depth == MOST_DEPTH || top > PTX_MAX_STACK || registers > MOST_REGISTER_BYTES)) {
        return gpu_fault((gpu_culprit){warp, call, cs_lowest_bit(lanes)}, CUDA_LAUNCH_FAILURE,
                         "the stack overflows in a call of %s\n"
                         "Calls may nest %d deep, in 512 KiB.",
                         function->shown, MOST_DEPTH);
    }
    /* A quick instruction may read one operand that it does not have. */
    if (!CS_EXTEND(warp->frames, warp->frame_capacity, warp->depth + 1) ||
        !CS_EXTEND(warp->registers, warp->register_capacity,
                   registers + function->register_bytes + PTX_WIDE_BYTES) ||
        !reserve_stack(warp, top)) {
        gpu_give_up(warp->run->device, "out of memory");
        return false;
    }
    gpu_frame *frame = &warp->frames[warp->depth++];
    frame->function = function;
    frame->call = call ? call->call : NULL;
    frame->lanes = lanes;
    frame->base = base;
    frame->registers = registers;
    frame->group_count = 1;
    frame->groups[0] = (gpu_group){0, lanes, GPU_READY};
    for (size_t i = 0; call && i < cs_min(call->call->count, function->signature.count); i++) {
        pass(warp, lanes, base, function->signature.list[i], frame[-1].base, call->call->list[i]);
    }
    function->was_entered = true;
    resume(warp);
    return true;
}

void gpu_leave(gpu_warp *warp) {
    const gpu_frame *frame = &warp->frames[--warp->depth];
    pass(warp, frame->lanes, frame[-1].base, frame->call->result, frame->base,
         frame->function->signature.result);
    resume(warp);
}

uint32_t gpu_lanes_with_first_target(const gpu_warp *warp, const ptx_instruction *call,
                                     uint32_t lanes) {
    uint64_t target = gpu_get(warp, call->in, cs_lowest_bit(lanes));
    uint32_t alike = 0;
    if (call->in->bank == PTX_CONSTANTS) {
        return lanes;
    }
    CS_EACH_LANE(lane, lanes) {
        alike |= (uint32_t)(gpu_get(warp, call->in, lane) == target) << lane;
    }
    return alike;
}

bool gpu_call(gpu_warp *warp, const ptx_instruction *call, uint32_t lanes) {
    const ptx_module *module = warp->run->kernel->program->module;
    gpu_culprit culprit = {warp, call, cs_lowest_bit(lanes)};
    uint64_t index = gpu_get(warp, call->in, culprit.lane) - PTX_FUNCTION_WINDOW;
    if (index >= module->function_count || module->functions[index].is_kernel) {
        return gpu_fault(culprit, CUDA_ILLEGAL_ADDRESS,
                         "it calls through a pointer that is not a device function's\n"
                         "A function's address, or an object with virtual functions, must be "
                         "made on the device.");
    }
    ptx_function *function = &module->functions[index];
    if (function->code) {
        return gpu_enter(warp, function, call, lanes);
    }
    if (function->builtin) {
        return gpu_call_builtin(warp, call, function->builtin, lanes);
    }
    gpu_give_up(warp->run->device,
                "%s: the device function %s is not supported, or is defined in another file",
                gpu_show_culprit(culprit).text, function->shown);
    return false;
}
