orrery_add_plugin(cosine-angle cosine-angle.c)
