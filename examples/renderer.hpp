// The application's half of render.cpp: a Vulkan 1.3 device of its own, which draws points into an
// image. All that it does for quire's sake is to ask for four features.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

#define VULKAN_HPP_NO_CONSTRUCTORS
#include <quire/vulkan.hpp>
#include <spirv/render_frag.h>
#include <spirv/render_vert.h>
#include <vulkan/vulkan_raii.hpp>

using Pixel = std::array<std::uint8_t, 4>;

class Renderer {
 public:
  /// A vertex has `stride` bytes, and starts with its x and y.
  Renderer(std::uint32_t side, std::uint32_t stride) : area_{.extent = {side, side}} {
    choose_device();
    device_ = {physical_, made_with_};
    queue_ = device_.getQueue(queues_.queueFamilyIndex, 0);
    pool_ = {device_, {.queueFamilyIndex = queues_.queueFamilyIndex}};
    make_image();
    make_pipeline(stride);
  }
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer() { std::ignore = device_.getDispatcher()->vkDeviceWaitIdle(*device_); }

  [[nodiscard]] quire::vulkan::Handles handles() const {
    return {loader_.getDispatcher()->vkGetInstanceProcAddr,
            *instance_,
            *physical_,
            *device_,
            queues_.queueFamilyIndex,
            *queue_};
  }
  [[nodiscard]] const VkDeviceCreateInfo& made_with() const { return made_with_; }

  /// Over what was drawn before. It does not wait.
  void draw(const std::vector<quire::Page<VkBuffer>>& pages, float brightness) {
    const bool is_first = submitted_.empty();
    const vk::RenderingAttachmentInfo target{
        .imageView = view_,
        .imageLayout = vk::ImageLayout::eGeneral,
        .loadOp = is_first ? vk::AttachmentLoadOp::eClear : vk::AttachmentLoadOp::eLoad,
        .clearValue = {.color = {std::array{0.0F, 0.0F, 0.0F, 1.0F}}}};
    submit([&](const vk::raii::CommandBuffer& commands) {
      wait_for_image(commands, is_first ? vk::ImageLayout::eUndefined : target.imageLayout);
      commands.beginRendering({.renderArea = area_,
                               .layerCount = 1,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &target});
      commands.bindPipeline(vk::PipelineBindPoint::eGraphics, pipeline_);
      commands.pushConstants<float>(layout_, vk::ShaderStageFlagBits::eVertex, 0, brightness);
      for (const quire::Page<VkBuffer>& page : pages) {
        commands.bindVertexBuffers(0, vk::Buffer(page.buffer), page.offset);
        commands.draw(static_cast<std::uint32_t>(page.count), 1, 0, 0);
      }
      commands.endRendering();
    });
  }

  /// Waits for all that was drawn.
  std::vector<Pixel> picture() {
    const auto [width, height] = area_.extent;
    std::vector<Pixel> pixels(std::size_t{width} * height);
    const std::size_t bytes = pixels.size() * sizeof(Pixel);
    const vk::raii::Buffer buffer(device_,
                                  {.size = bytes, .usage = vk::BufferUsageFlagBits::eTransferDst});
    using enum vk::MemoryPropertyFlagBits;
    const vk::raii::DeviceMemory memory = bind_memory(buffer, eHostVisible | eHostCoherent);
    submit([&](const vk::raii::CommandBuffer& commands) {
      wait_for_image(commands, vk::ImageLayout::eGeneral);
      commands.copyImageToBuffer(image_, vk::ImageLayout::eGeneral, buffer,
                                 vk::BufferImageCopy{.imageSubresource = {colour, 0, 0, 1},
                                                     .imageExtent = {width, height, 1}});
      const vk::MemoryBarrier copied{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                     .dstAccessMask = vk::AccessFlagBits::eHostRead};
      commands.pipelineBarrier(Stage::eTransfer, Stage::eHost, {}, copied, {}, {});
    });
    queue_.waitIdle();
    std::memcpy(pixels.data(), memory.mapMemory(0, bytes), bytes);
    return pixels;
  }

 private:
  using Stage = vk::PipelineStageFlagBits;
  static constexpr auto format = vk::Format::eR8G8B8A8Unorm;
  static constexpr auto colour = vk::ImageAspectFlagBits::eColor;
  static constexpr vk::ImageSubresourceRange whole_image{colour, 0, 1, 0, 1};
  static constexpr vk::ApplicationInfo application{.apiVersion = vk::ApiVersion13};
  static constexpr float priority = 1;

  /// A GPU if there is one, and a family of its queues that both draws and computes.
  void choose_device() {
    std::vector devices = instance_.enumeratePhysicalDevices();
    std::ranges::stable_partition(devices, [](const vk::raii::PhysicalDevice& device) {
      return device.getProperties().deviceType != vk::PhysicalDeviceType::eCpu;
    });
    constexpr auto both = vk::QueueFlagBits::eGraphics | vk::QueueFlagBits::eCompute;
    for (const vk::raii::PhysicalDevice& device : devices) {
      if (device.getProperties().apiVersion < application.apiVersion) continue;
      const std::vector families = device.getQueueFamilyProperties();
      for (std::uint32_t family = 0; family < families.size(); ++family) {
        if ((families[family].queueFlags & both) != both) continue;
        physical_ = device;
        queues_.queueFamilyIndex = family;
        return;
      }
    }
    throw std::runtime_error("no device can draw with Vulkan 1.3");
  }

  [[nodiscard]] vk::raii::DeviceMemory bind_memory(const auto& object,
                                                   vk::MemoryPropertyFlags wanted) const {
    const vk::MemoryRequirements needs = object.getMemoryRequirements();
    const vk::PhysicalDeviceMemoryProperties all = physical_.getMemoryProperties();
    for (std::uint32_t type = 0; type < all.memoryTypeCount; ++type) {
      const bool is_allowed = (needs.memoryTypeBits >> type & 1) != 0;
      if (!is_allowed || (all.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
      vk::raii::DeviceMemory memory(device_,
                                    {.allocationSize = needs.size, .memoryTypeIndex = type});
      object.bindMemory(memory, 0);
      return memory;
    }
    throw std::runtime_error("the device has no suitable memory");
  }

  void make_image() {
    using enum vk::ImageUsageFlagBits;
    image_ = {device_,
              {.imageType = vk::ImageType::e2D,
               .format = format,
               .extent = {area_.extent.width, area_.extent.height, 1},
               .mipLevels = 1,
               .arrayLayers = 1,
               .usage = eColorAttachment | eTransferSrc}};
    memory_ = bind_memory(image_, vk::MemoryPropertyFlagBits::eDeviceLocal);
    view_ = {device_,
             {.image = image_,
              .viewType = vk::ImageViewType::e2D,
              .format = format,
              .subresourceRange = whole_image}};
  }

  void make_pipeline(std::uint32_t stride) {
    using enum vk::ShaderStageFlagBits;
    const vk::raii::ShaderModule vertex(device_,
                                        {.codeSize = sizeof render_vert, .pCode = render_vert});
    const vk::raii::ShaderModule fragment(device_,
                                          {.codeSize = sizeof render_frag, .pCode = render_frag});
    const std::array<vk::PipelineShaderStageCreateInfo, 2> stages{
        {{.stage = eVertex, .module = vertex, .pName = "main"},
         {.stage = eFragment, .module = fragment, .pName = "main"}}};
    const vk::PushConstantRange brightness{eVertex, 0, sizeof(float)};
    layout_ = {device_, {.pushConstantRangeCount = 1, .pPushConstantRanges = &brightness}};

    const vk::VertexInputBindingDescription binding{.stride = stride};
    const vk::VertexInputAttributeDescription position{.format = vk::Format::eR32G32Sfloat};
    const vk::PipelineVertexInputStateCreateInfo input{.vertexBindingDescriptionCount = 1,
                                                       .pVertexBindingDescriptions = &binding,
                                                       .vertexAttributeDescriptionCount = 1,
                                                       .pVertexAttributeDescriptions = &position};
    const vk::PipelineInputAssemblyStateCreateInfo points{.topology =
                                                              vk::PrimitiveTopology::ePointList};
    const auto side = static_cast<float>(area_.extent.width);
    const vk::Viewport viewport{0, 0, side, side, 0, 1};
    const vk::PipelineViewportStateCreateInfo viewports{
        .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1, .pScissors = &area_};
    const vk::PipelineRasterizationStateCreateInfo raster{.lineWidth = 1};
    const vk::PipelineMultisampleStateCreateInfo samples;
    const vk::PipelineColorBlendAttachmentState overwrite{
        .colorWriteMask = vk::FlagTraits<vk::ColorComponentFlagBits>::allFlags};
    const vk::PipelineColorBlendStateCreateInfo blend{.attachmentCount = 1,
                                                      .pAttachments = &overwrite};
    const vk::PipelineRenderingCreateInfo target{.colorAttachmentCount = 1,
                                                 .pColorAttachmentFormats = &format};
    pipeline_ = {device_, nullptr,
                 vk::GraphicsPipelineCreateInfo{.pNext = &target,
                                                .stageCount = stages.size(),
                                                .pStages = stages.data(),
                                                .pVertexInputState = &input,
                                                .pInputAssemblyState = &points,
                                                .pViewportState = &viewports,
                                                .pRasterizationState = &raster,
                                                .pMultisampleState = &samples,
                                                .pColorBlendState = &blend,
                                                .layout = layout_}};
  }

  /// The image is the renderer's own affair. The vertices need no barrier.
  void wait_for_image(const vk::raii::CommandBuffer& commands, vk::ImageLayout layout) const {
    using enum vk::AccessFlagBits;
    const vk::ImageMemoryBarrier drawn{
        .srcAccessMask = eColorAttachmentWrite,
        .dstAccessMask = eColorAttachmentRead | eColorAttachmentWrite | eTransferRead,
        .oldLayout = layout,
        .newLayout = vk::ImageLayout::eGeneral,
        .image = image_,
        .subresourceRange = whole_image};
    commands.pipelineBarrier(Stage::eColorAttachmentOutput,
                             Stage::eColorAttachmentOutput | Stage::eTransfer, {}, {}, {}, drawn);
  }

  void submit(const auto& record) {
    vk::raii::CommandBuffers one(device_, {.commandPool = pool_, .commandBufferCount = 1});
    const vk::raii::CommandBuffer& commands = submitted_.emplace_back(std::move(one[0]));
    commands.begin({});
    record(commands);
    commands.end();
    queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands});
  }

  vk::PhysicalDeviceVulkan13Features for_drawing_{.dynamicRendering = vk::True};
  vk::PhysicalDeviceVulkan12Features for_quire_{.pNext = &for_drawing_,
                                                .uniformBufferStandardLayout = vk::True,
                                                .timelineSemaphore = vk::True,
                                                .bufferDeviceAddress = vk::True};
  vk::PhysicalDeviceFeatures also_for_quire_{.shaderInt64 = vk::True};
  vk::DeviceQueueCreateInfo queues_{.queueCount = 1, .pQueuePriorities = &priority};
  vk::DeviceCreateInfo made_with_{.pNext = &for_quire_,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queues_,
                                  .pEnabledFeatures = &also_for_quire_};

  vk::Rect2D area_;
  vk::raii::Context loader_;
  vk::raii::Instance instance_{loader_, {.pApplicationInfo = &application}};
  vk::raii::PhysicalDevice physical_ = nullptr;
  vk::raii::Device device_ = nullptr;
  vk::raii::Queue queue_ = nullptr;
  vk::raii::DeviceMemory memory_ = nullptr;
  vk::raii::Image image_ = nullptr;
  vk::raii::ImageView view_ = nullptr;
  vk::raii::PipelineLayout layout_ = nullptr;
  vk::raii::Pipeline pipeline_ = nullptr;
  vk::raii::CommandPool pool_ = nullptr;
  std::vector<vk::raii::CommandBuffer> submitted_;
};
