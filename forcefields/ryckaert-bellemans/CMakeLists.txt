orrery_add_plugin(ryckaert-bellemans ryckaert-bellemans.c)
