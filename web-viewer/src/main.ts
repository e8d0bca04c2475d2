document.body.textContent = "voxeld";
