int vendor(void)
{
    return 40;
}
