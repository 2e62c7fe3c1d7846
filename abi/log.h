// abi/log.h: the log in which kernels record what they print, and that they stopped. It lies in host memory, so the
// runtime can read it even if the kernel never ends.
#pragma once

enum { WF_STOP_FILE_BYTES = 512, WF_STOP_MESSAGE_BYTES = 1024 };

typedef struct WfStop {
    int claims; // only the first thread to stop fills in the rest
    int is_complete;
    int is_error, has_code, has_message, line;
    long long code, message_bytes;
    char file[WF_STOP_FILE_BYTES], message[WF_STOP_MESSAGE_BYTES];
} WfStop;

// How the format of a `write` with advance='no' ends.
#define WF_NO_ADVANCE ")$"

// Records follow it, each a WfLogRecord, its format, then its items. Every part starts at a multiple of 8 bytes.
typedef struct WfLog {
    long long capacity;
    long long used; // counts the records that did not fit as well
    WfStop stop;
} WfLog;

enum { WF_LIST_DIRECTED = -1, WF_STANDARD_OUTPUT = 6 };

typedef struct WfLogRecord {
    long long bytes, format_bytes;
    int item_count;
    int unit, is_complete;
} WfLogRecord;

enum { WF_LOG_LOGICAL, WF_LOG_INTEGER, WF_LOG_REAL, WF_LOG_COMPLEX, WF_LOG_TEXT };

// The value follows it.
typedef struct WfLogItem {
    int type, bytes;
} WfLogItem;

#ifndef __CUDACC_RTC__
// Called by a thread that has stopped: acts on the log, and ends the program.
_Noreturn void wf_leave_kernel(void *log);
#endif

#define WF_LOG_PADDED(bytes) (((bytes) + 7) & ~7LL)
