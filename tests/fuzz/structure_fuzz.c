#include "tests/fuzz/nbt_seed.h"

static const char *seed(void)
{
    return "{'DataVersion':3578,'size':[40,2,2],'palettes':[[{'Name':'air'},{'id':'lectern','properties':{'a':'b'}}]],"
           "'blocks':[{'pos':[33,1,0],'state':1,'nbt':{'id':'lectern','Page':[[1],[2.5]]}},{'pos':[0,0,0],'state':0}]}";
}
