#ifndef DTP_CORE_STATUS_H
#define DTP_CORE_STATUS_H

#include <dtphase/core.h>

enum { DTP_MESSAGE_SIZE = 512 };

/* Refuses a `value` outside [low, high], NaN included. */
dtp_status dtp_check_range(const char *name, double value, double low, double high);

/* Finds `text` among the names that `name_at` lists. A listed name such as "block:B" takes a
 * number after its colon, which goes to `parameter` unless that is NULL; other names set it to NaN.
 */
dtp_status dtp_find_name(const char *what, const char *(*name_at)(size_t), const char *text,
                         size_t *index, double *parameter);

#endif
