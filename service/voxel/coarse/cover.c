#include "service/voxel/coarse/cover.h"

enum { SHARE_COUNT = COVER_WHOLE + 1, PACKED_MARK = 0x8000 };

uint16_t cover_pack(Cover cover)
{
    const int shares = (cover.built * SHARE_COUNT + cover.dug) * SHARE_COUNT + cover.seen;
    return shares ? (uint16_t)(PACKED_MARK + 2 * shares + cover.is_covered) : 0;
}

Cover cover_unpack(BlockId block, uint16_t shares)
{
    /* Format 1 has two bytes in 32nds: of any block put there, and of air. They show as they did. */
    const uint8_t put = (shares & 0xff) / 2;
    if (shares < PACKED_MARK)
        return (Cover){block, put, (uint8_t)(shares >> 9), put < 2 ? 0 : (uint8_t)LESSER(2 * put, COVER_WHOLE), false};
    const int rest = (shares - PACKED_MARK) / 2;
    return (Cover){block, (uint8_t)(rest / SHARE_COUNT / SHARE_COUNT), (uint8_t)(rest / SHARE_COUNT % SHARE_COUNT),
                   (uint8_t)(rest % SHARE_COUNT), shares & 1};
}
