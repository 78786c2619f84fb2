#include "host/data.h"

uint64_t data_load_checksum(const uint64_t *checksum)
{
    return *checksum;
}

void data_store_checksum(uint64_t *checksum, uint64_t value)
{
    *checksum = value;
}

void data_store_element(void *element, uint32_t bytes, int64_t value)
{
    if (bytes == sizeof(int8_t))
        *(int8_t *)element = (int8_t)value;
    else if (bytes == sizeof(int16_t))
        *(int16_t *)element = (int16_t)value;
    else if (bytes == sizeof(int32_t))
        *(int32_t *)element = (int32_t)value;
    else
        *(int64_t *)element = value;
}
