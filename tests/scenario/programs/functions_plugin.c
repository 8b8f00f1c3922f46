/* A shared object whose builds differ only in the name of one static function, given by -DNAME. */
static void NAME(void)
{
    __asm__ volatile("");
}

void plugin_work(void)
{
    NAME();
}
