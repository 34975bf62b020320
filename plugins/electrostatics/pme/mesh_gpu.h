/* mesh_gpu.h: spreading and gathering on a GPU. */
