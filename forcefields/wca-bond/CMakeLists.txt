orrery_add_plugin(wca-bond wca-bond.c)
